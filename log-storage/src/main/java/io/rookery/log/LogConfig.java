package io.rookery.log;

import io.rookery.log.segment.SegmentConfig;
import java.util.Set;

/**
 * The topic settings that storage acts on. Start from {@link #DEFAULT}, and name each value that differs.
 *
 * @param fileDeleteDelayMillis {@code file.delete.delay.ms}
 * @param expectedAheadMillis {@code message.timestamp.after.max.ms}; 0 if that sets no limit
 * @param holders those for whom retention and compaction spare the records, until each has {@linkplain Log#release released} them
 */
public record LogConfig(
        SegmentConfig segments,
        Flush flush,
        Retention retention,
        Compaction compaction,
        long fileDeleteDelayMillis,
        long expectedAheadMillis,
        Set<String> holders) {
    public static final LogConfig DEFAULT = new LogConfig(
            SegmentConfig.DEFAULT,
            Flush.NEVER,
            Retention.FOREVER.withMillis(604_800_000),
            Compaction.DEFAULT,
            /* fileDeleteDelayMillis= */ 60_000,
            /* expectedAheadMillis= */ 0,
            /* holders= */ Set.of());

    public LogConfig with(SegmentConfig segments) {
        return new LogConfig(
                segments, flush, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis, holders);
    }

    public LogConfig with(Flush flush) {
        return new LogConfig(
                segments, flush, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis, holders);
    }

    public LogConfig with(Retention retention) {
        return new LogConfig(
                segments, flush, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis, holders);
    }

    public LogConfig with(Compaction compaction) {
        return new LogConfig(
                segments, flush, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis, holders);
    }

    public LogConfig withFileDeleteDelayMillis(long fileDeleteDelayMillis) {
        return new LogConfig(
                segments, flush, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis, holders);
    }

    public LogConfig withExpectedAheadMillis(long expectedAheadMillis) {
        return new LogConfig(
                segments, flush, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis, holders);
    }

    public LogConfig withHolders(Set<String> holders) {
        return new LogConfig(
                segments,
                flush,
                retention,
                compaction,
                fileDeleteDelayMillis,
                expectedAheadMillis,
                Set.copyOf(holders));
    }

    /**
     * When a log is flushed.
     *
     * @param messages {@code flush.messages}
     * @param millis {@code flush.ms}
     */
    public record Flush(long messages, long millis) {
        public static final Flush NEVER = new Flush(/* messages= */ Long.MAX_VALUE, /* millis= */ Long.MAX_VALUE);

        public Flush withMessages(long messages) {
            return new Flush(messages, millis);
        }

        public Flush withMillis(long millis) {
            return new Flush(messages, millis);
        }
    }

    /**
     * When old segments are deleted. A negative value sets no limit.
     *
     * @param millis {@code retention.ms}
     * @param bytes {@code retention.bytes}
     */
    public record Retention(long millis, long bytes) {
        public static final Retention FOREVER = new Retention(/* millis= */ -1, /* bytes= */ -1);

        public Retention withMillis(long millis) {
            return new Retention(millis, bytes);
        }

        public Retention withBytes(long bytes) {
            return new Retention(millis, bytes);
        }
    }

    /**
     * When and how far to compact.
     *
     * @param enabled whether {@code cleanup.policy} has {@code compact}
     * @param minDirtyRatio {@code min.cleanable.dirty.ratio}
     * @param minLagMillis {@code min.compaction.lag.ms}
     * @param maxLagMillis {@code max.compaction.lag.ms}
     * @param deleteRetentionMillis {@code delete.retention.ms}
     */
    public record Compaction(
            boolean enabled, double minDirtyRatio, long minLagMillis, long maxLagMillis, long deleteRetentionMillis) {
        public static final Compaction DEFAULT = new Compaction(
                /* enabled= */ false,
                /* minDirtyRatio= */ 0.5,
                /* minLagMillis= */ 0,
                /* maxLagMillis= */ Long.MAX_VALUE,
                /* deleteRetentionMillis= */ 86_400_000);

        public Compaction withEnabled(boolean enabled) {
            return new Compaction(enabled, minDirtyRatio, minLagMillis, maxLagMillis, deleteRetentionMillis);
        }

        public Compaction withMinDirtyRatio(double minDirtyRatio) {
            return new Compaction(enabled, minDirtyRatio, minLagMillis, maxLagMillis, deleteRetentionMillis);
        }

        public Compaction withMinLagMillis(long minLagMillis) {
            return new Compaction(enabled, minDirtyRatio, minLagMillis, maxLagMillis, deleteRetentionMillis);
        }

        public Compaction withMaxLagMillis(long maxLagMillis) {
            return new Compaction(enabled, minDirtyRatio, minLagMillis, maxLagMillis, deleteRetentionMillis);
        }

        public Compaction withDeleteRetentionMillis(long deleteRetentionMillis) {
            return new Compaction(enabled, minDirtyRatio, minLagMillis, maxLagMillis, deleteRetentionMillis);
        }
    }
}
