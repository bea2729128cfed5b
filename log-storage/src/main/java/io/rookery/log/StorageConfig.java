package io.rookery.log;

/**
 * The broker settings that storage acts on.
 *
 * @param maxOpenFiles how many segment and index files stay open between uses
 */
public record StorageConfig(
        Checkpoints checkpoints,
        ProducerExpiry producerExpiry,
        RetentionChecks retentionChecks,
        Cleaner cleaner,
        int maxOpenFiles) {
    public static final StorageConfig DEFAULT = new StorageConfig(
            new Checkpoints(5_000, 60_000, 60_000),
            new ProducerExpiry(86_400_000, 600_000, Long.MAX_VALUE),
            new RetentionChecks(30_000, 300_000),
            new Cleaner(true, 1, 15_000, 128 << 20, 512 << 10, 0.9, Double.MAX_VALUE),
            8192);

    /**
     * How often changed offsets are written.
     *
     * @param highWatermarkMillis {@code replica.high.watermark.checkpoint.interval.ms}
     * @param recoveryPointMillis {@code log.flush.offset.checkpoint.interval.ms}
     * @param startOffsetMillis {@code log.flush.start.offset.checkpoint.interval.ms}
     */
    public record Checkpoints(long highWatermarkMillis, long recoveryPointMillis, long startOffsetMillis) {}

    /** {@code producer.id.expiration.ms}, {@code producer.id.expiration.check.interval.ms} and {@code rookery.max.producer.ids}. */
    public record ProducerExpiry(long afterMillis, long checkMillis, long maxIds) {}

    /** {@code log.initial.task.delay.ms} and {@code log.retention.check.interval.ms}. */
    public record RetentionChecks(long initialDelayMillis, long intervalMillis) {}

    /**
     * What compaction may use. The threads share the buffers and the rate.
     *
     * @param enabled {@code log.cleaner.enable}
     * @param threads {@code log.cleaner.threads}
     * @param backoffMillis {@code log.cleaner.backoff.ms}
     * @param mapBytes {@code log.cleaner.dedupe.buffer.size}
     * @param bufferBytes {@code log.cleaner.io.buffer.size}
     * @param loadFactor {@code log.cleaner.io.buffer.load.factor}
     * @param maxBytesPerSecond {@code log.cleaner.io.max.bytes.per.second}
     */
    public record Cleaner(
            boolean enabled,
            int threads,
            long backoffMillis,
            long mapBytes,
            int bufferBytes,
            double loadFactor,
            double maxBytesPerSecond) {}
}
