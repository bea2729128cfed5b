package io.rookery.log.stray;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Records that were set aside: they are not served, and no retention or compaction touches them.
 *
 * @param topicId {@link Uuid#ZERO} if the log had none
 * @param restoreAs the topic whose log it is to become, if somebody has asked for that
 */
public record StrayLog(
        Path path,
        TopicPartition partition,
        Uuid topicId,
        Cause cause,
        long setAsideMillis,
        Offsets offsets,
        long bytes,
        Optional<Topic> restoreAs) {
    /** Why records were set aside. */
    public enum Cause {
        /** A whole log, for which the cluster's metadata has no replica on this broker. */
        UNASSIGNED,
        /** The end of a log, which may have been committed: its leader does not have it, or it lay beyond damage. */
        TRUNCATED,
        /** The end of a segment, from a batch that recovery could not read; or damage that an operator has skipped. */
        DAMAGED,
        /** Kafka set it aside, or its description is lost. */
        UNKNOWN
    }

    /**
     * What the log held. A value that is not known is -1.
     *
     * @param lastEpoch the leader epoch of its last record
     */
    public record Offsets(long start, long end, long highWatermark, int lastEpoch) {
        public static final Offsets UNKNOWN = new Offsets(-1, -1, -1, -1);
    }

    /** One life of a topic. */
    public record Topic(String name, Uuid id) {}

    /** The topic that takes this log back when it has a replica of the partition on this broker. */
    public Optional<Topic> owner() {
        return restoreAs.isPresent() || cause != Cause.UNASSIGNED
                ? restoreAs
                : Optional.of(new Topic(partition.topic(), topicId));
    }

    // A restore that was begun and given up must not keep a log from the topic that it came from.
    boolean belongsTo(Topic topic) {
        return restoreAs.equals(Optional.of(topic))
                || (cause == Cause.UNASSIGNED && topic.equals(new Topic(partition.topic(), topicId)));
    }

    StrayLog withRestoreAs(Topic topic) {
        return new StrayLog(path, partition, topicId, cause, setAsideMillis, offsets, bytes, Optional.of(topic));
    }
}
