package io.rookery.log.local;

import io.rookery.log.LogConfig;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.SplittableRandom;

/** Decides when a log needs a new segment, and keeps the age of the active one for that. The append lock guards it. */
final class RollPolicy {
    private final LogContext context;

    /** The largest timestamp of the active segment's first batch. */
    private long firstTimestamp;

    /** When the active segment got its first batch. */
    private long firstAppendMillis;

    RollPolicy(LogContext context) {
        this.context = context;
    }

    void onFirstBatch(long maxTimestamp) {
        firstTimestamp = maxTimestamp;
        firstAppendMillis = context.clock().wallMillis();
    }

    void readAge(Segment active) throws IOException {
        long nowMillis = context.clock().wallMillis();
        firstTimestamp = new SegmentSearch(active, active.size()).firstTimestamp();
        firstAppendMillis = firstTimestamp < 0 ? nowMillis : Math.min(firstTimestamp, nowMillis);
    }

    void copyAge(RollPolicy other) {
        firstTimestamp = other.firstTimestamp;
        firstAppendMillis = other.firstAppendMillis;
    }

    /** Whether the active segment takes bytes that start with this batch. */
    boolean accepts(Segment active, RecordBatch first, int bytes, long lastOffset) {
        if (active.size() == 0) {
            return active.reaches(lastOffset);
        }
        SegmentConfig config = context.config().segments();
        // Going by the records' own time, all replicas roll at the same batch.
        long ageMillis = firstTimestamp >= 0
                ? first.maxTimestamp() - firstTimestamp
                : context.clock().wallMillis() - firstAppendMillis;
        return (long) active.size() + bytes <= config.maxBytes()
                && ageMillis <= maxAgeMillis(active)
                && active.hasIndexRoom(config)
                && active.reaches(lastOffset);
    }

    /** Whether it should roll even though nothing is appended. */
    boolean isOld(Segment active, long nowMillis) {
        LogConfig.Compaction compaction = context.config().compaction();
        long firstMillis = firstTimestamp >= 0 ? Math.min(firstTimestamp, firstAppendMillis) : firstAppendMillis;
        boolean overdue = compaction.enabled() && nowMillis - firstMillis > compaction.maxLagMillis();
        return overdue || nowMillis - firstAppendMillis > maxAgeMillis(active);
    }

    boolean isOlderThan(long millis, long nowMillis) {
        return nowMillis - firstAppendMillis > millis;
    }

    /** The jitter comes from the segment's identity, which spreads partitions as well as chance would. */
    private long maxAgeMillis(Segment active) {
        SegmentConfig config = context.config().segments();
        long range = Math.min(config.jitterMillis(), config.maxAgeMillis());
        if (range <= 0) {
            return config.maxAgeMillis();
        }
        TopicPartition partition = context.partition();
        long seed = ((long) partition.topic().hashCode() << Integer.SIZE) + partition.partition();
        return config.maxAgeMillis() - new SplittableRandom(31 * seed + active.baseOffset()).nextLong(range);
    }
}
