package io.rookery.log;

/**
 * The broker settings that storage acts on. Start from {@link #DEFAULT}, and name each value that differs.
 *
 * @param maxOpenFiles how many segment and index files stay open between uses
 */
public record StorageConfig(
        Checkpoints checkpoints,
        ProducerExpiry producerExpiry,
        RetentionChecks retentionChecks,
        CleanerConfig cleaner,
        int maxOpenFiles) {
    public static final StorageConfig DEFAULT = new StorageConfig(
            Checkpoints.DEFAULT,
            ProducerExpiry.DEFAULT,
            RetentionChecks.DEFAULT,
            CleanerConfig.DEFAULT,
            /* maxOpenFiles= */ 8192);

    public StorageConfig with(Checkpoints checkpoints) {
        return new StorageConfig(checkpoints, producerExpiry, retentionChecks, cleaner, maxOpenFiles);
    }

    public StorageConfig with(ProducerExpiry producerExpiry) {
        return new StorageConfig(checkpoints, producerExpiry, retentionChecks, cleaner, maxOpenFiles);
    }

    public StorageConfig with(RetentionChecks retentionChecks) {
        return new StorageConfig(checkpoints, producerExpiry, retentionChecks, cleaner, maxOpenFiles);
    }

    public StorageConfig with(CleanerConfig cleaner) {
        return new StorageConfig(checkpoints, producerExpiry, retentionChecks, cleaner, maxOpenFiles);
    }

    public StorageConfig withMaxOpenFiles(int maxOpenFiles) {
        return new StorageConfig(checkpoints, producerExpiry, retentionChecks, cleaner, maxOpenFiles);
    }

    /**
     * How often changed offsets are written.
     *
     * @param highWatermarkMillis {@code replica.high.watermark.checkpoint.interval.ms}
     * @param recoveryPointMillis {@code log.flush.offset.checkpoint.interval.ms}
     * @param startOffsetMillis {@code log.flush.start.offset.checkpoint.interval.ms}
     */
    public record Checkpoints(long highWatermarkMillis, long recoveryPointMillis, long startOffsetMillis) {
        public static final Checkpoints DEFAULT = new Checkpoints(
                /* highWatermarkMillis= */ 5_000, /* recoveryPointMillis= */ 60_000, /* startOffsetMillis= */ 60_000);

        public Checkpoints withHighWatermarkMillis(long highWatermarkMillis) {
            return new Checkpoints(highWatermarkMillis, recoveryPointMillis, startOffsetMillis);
        }

        public Checkpoints withRecoveryPointMillis(long recoveryPointMillis) {
            return new Checkpoints(highWatermarkMillis, recoveryPointMillis, startOffsetMillis);
        }

        public Checkpoints withStartOffsetMillis(long startOffsetMillis) {
            return new Checkpoints(highWatermarkMillis, recoveryPointMillis, startOffsetMillis);
        }
    }

    /**
     * How long, and how many, producer ids are remembered.
     *
     * @param afterMillis {@code producer.id.expiration.ms}
     * @param checkMillis {@code producer.id.expiration.check.interval.ms}
     * @param maxIds {@code rookery.max.producer.ids}
     */
    public record ProducerExpiry(long afterMillis, long checkMillis, long maxIds) {
        public static final ProducerExpiry DEFAULT = new ProducerExpiry(
                /* afterMillis= */ 86_400_000, /* checkMillis= */ 600_000, /* maxIds= */ Long.MAX_VALUE);

        public ProducerExpiry withAfterMillis(long afterMillis) {
            return new ProducerExpiry(afterMillis, checkMillis, maxIds);
        }

        public ProducerExpiry withCheckMillis(long checkMillis) {
            return new ProducerExpiry(afterMillis, checkMillis, maxIds);
        }

        public ProducerExpiry withMaxIds(long maxIds) {
            return new ProducerExpiry(afterMillis, checkMillis, maxIds);
        }
    }

    /**
     * When retention is applied.
     *
     * @param initialDelayMillis {@code log.initial.task.delay.ms}
     * @param intervalMillis {@code log.retention.check.interval.ms}
     */
    public record RetentionChecks(long initialDelayMillis, long intervalMillis) {
        public static final RetentionChecks DEFAULT =
                new RetentionChecks(/* initialDelayMillis= */ 30_000, /* intervalMillis= */ 300_000);

        public RetentionChecks withInitialDelayMillis(long initialDelayMillis) {
            return new RetentionChecks(initialDelayMillis, intervalMillis);
        }

        public RetentionChecks withIntervalMillis(long intervalMillis) {
            return new RetentionChecks(initialDelayMillis, intervalMillis);
        }
    }
}
