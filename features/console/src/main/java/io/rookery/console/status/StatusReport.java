package io.rookery.console.status;

import io.rookery.console.survey.LogDirectorySurvey;
import io.rookery.console.survey.RunningReassignment;
import io.rookery.console.survey.StrayCount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the page is sent about the whole cluster. Fields may be added, but those that a release has sent stay.
 *
 * @param silent the live brokers whose groups may be missing
 * @param moves the running reassignments; null if the controller did not answer, or was not asked
 * @param offlineCoordinators the partitions of the offsets topic without a leader, whose groups are missing
 * @param describesCluster false if the visitor may not see disks, reassignments, addresses and the broker's own state
 */
public record StatusReport(
        Source source,
        int controller,
        List<Broker> brokers,
        List<Topic> topics,
        List<Group> groups,
        List<Integer> silent,
        List<StrayCount> strays,
        List<LogDirectorySurvey.FullDisk> fullDisks,
        @Nullable List<RunningReassignment> moves,
        int offlineCoordinators,
        boolean describesCluster) {

    /** The broker that made the report. */
    public record Source(
            String cluster,
            int broker,
            long millis,
            boolean connected,
            @Nullable String zooKeeperTrouble,
            boolean hasController,
            @Nullable String controllerFault,
            long bytesIn,
            long bytesOut) {}

    /**
     * One that is down has no address.
     *
     * @param goneForMillis null unless the reporting broker has seen it leave
     * @param page where it serves this page, if that is known
     */
    public record Broker(
            int id,
            @Nullable String address,
            @Nullable String rack,
            int leaders,
            int replicas,
            boolean up,
            @Nullable Long goneForMillis,
            @Nullable String page) {}

    /** The sum of the partitions' end offsets is null if one of them is unknown. */
    public record Topic(String name, @Nullable Long end, List<Partition> partitions, boolean internal) {}

    /** Its offsets are null if its leader did not tell them. */
    public record Partition(
            int index,
            int leader,
            List<Integer> replicas,
            List<Integer> isr,
            Condition condition,
            @Nullable Long start,
            @Nullable Long end) {}

    /** It is withheld if its name may be listed, but not its offsets. */
    public record Group(String id, String state, boolean share, int coordinator, List<Lag> topics, boolean withheld) {}

    /** The records are those of the partitions whose lag is known. */
    public record Lag(String topic, long records, int unknownPartitions) {}

    /** How a partition is, the worst first. */
    public enum Condition {
        OFFLINE,
        BELOW_MINIMUM,
        UNDER_REPLICATED,
        WELL
    }
}
