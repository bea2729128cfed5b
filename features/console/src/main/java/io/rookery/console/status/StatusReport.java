package io.rookery.console.status;

import io.rookery.console.survey.LogDirectorySurvey;
import io.rookery.console.survey.RunningReassignment;
import io.rookery.console.survey.StrayCount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the status page is sent. Only that page reads it, so it may change with the page.
 *
 * @param silent the live brokers whose groups may be missing
 * @param moves the running reassignments; null if the controller did not answer
 */
record StatusReport(
        Source source,
        int controller,
        List<Broker> brokers,
        List<Topic> topics,
        List<Group> groups,
        List<Integer> silent,
        List<StrayCount> strays,
        List<LogDirectorySurvey.FullDisk> fullDisks,
        @Nullable List<RunningReassignment> moves) {

    /** The broker that made the report. */
    record Source(
            String cluster,
            int broker,
            long millis,
            boolean connected,
            @Nullable String zooKeeperTrouble,
            boolean hasController,
            @Nullable String controllerFault,
            long bytesIn,
            long bytesOut) {}

    /** One that holds replicas but is down has no address. */
    record Broker(
            int id, @Nullable String address, @Nullable String rack, int leaders, int replicas) {}

    /** The sum of the partitions' end offsets is null if one of them is unknown. */
    record Topic(String name, @Nullable Long end, List<Partition> partitions) {}

    record Partition(int index, int leader, List<Integer> replicas, List<Integer> isr, Condition condition) {}

    record Group(String id, String state, boolean share, int coordinator, List<Lag> topics) {}

    /** The records are those of the partitions whose lag is known. */
    record Lag(String topic, long records, int unknownPartitions) {}

    enum Condition {
        OFFLINE,
        BELOW_MINIMUM,
        UNDER_REPLICATED,
        WELL
    }
}
