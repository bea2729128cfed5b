package io.rookery.log;

import io.rookery.log.segment.SegmentConfig;

/**
 * The topic settings that storage acts on.
 *
 * @param fileDeleteDelayMillis {@code file.delete.delay.ms}
 * @param expectedAheadMillis {@code message.timestamp.after.max.ms}; 0 if that sets no limit
 */
public record LogConfig(
        SegmentConfig segments,
        Flush flush,
        Retention retention,
        Compaction compaction,
        long fileDeleteDelayMillis,
        long expectedAheadMillis) {
    public static final LogConfig DEFAULT = new LogConfig(
            SegmentConfig.DEFAULT, Flush.NEVER, new Retention(604_800_000, -1), Compaction.OFF, 60_000, 0);

    /** {@code flush.messages} and {@code flush.ms}. */
    public record Flush(long messages, long millis) {
        public static final Flush NEVER = new Flush(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    /** {@code retention.ms} and {@code retention.bytes}; a negative one sets no limit. */
    public record Retention(long millis, long bytes) {
        /** For a {@code cleanup.policy} without {@code delete}. */
        public static final Retention FOREVER = new Retention(-1, -1);
    }

    /**
     * When and how far to compact.
     *
     * @param enabled whether {@code cleanup.policy} has {@code compact}
     * @param minDirtyRatio {@code min.cleanable.dirty.ratio}
     * @param minLagMillis {@code min.compaction.lag.ms}
     * @param maxLagMillis {@code max.compaction.lag.ms}
     * @param tombstoneMillis {@code delete.retention.ms}
     */
    public record Compaction(
            boolean enabled, double minDirtyRatio, long minLagMillis, long maxLagMillis, long tombstoneMillis) {
        public static final Compaction OFF = new Compaction(false, 0.5, 0, Long.MAX_VALUE, 86_400_000);
    }

    public LogConfig expectingAhead(long millis) {
        return new LogConfig(segments, flush, retention, compaction, fileDeleteDelayMillis, millis);
    }

    public LogConfig with(SegmentConfig changed) {
        return new LogConfig(changed, flush, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis);
    }

    public LogConfig with(Flush changed) {
        return new LogConfig(segments, changed, retention, compaction, fileDeleteDelayMillis, expectedAheadMillis);
    }

    public LogConfig with(Retention changed) {
        return new LogConfig(segments, flush, changed, compaction, fileDeleteDelayMillis, expectedAheadMillis);
    }

    public LogConfig with(Compaction changed) {
        return new LogConfig(segments, flush, retention, changed, fileDeleteDelayMillis, expectedAheadMillis);
    }
}
