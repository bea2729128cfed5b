package io.rookery.broker.topic;

import io.rookery.log.LogConfig;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.records.BatchRules;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.replication.replica.ThrottledReplicas;
import io.rookery.replication.replica.TopicPolicy;
import io.rookery.settings.CleanupPolicy;
import io.rookery.settings.RecordSettings;
import io.rookery.settings.ReplicationSettings;
import io.rookery.settings.RetentionSettings;
import io.rookery.settings.StorageSettings;
import io.rookery.settings.TieredStorageSettings;
import io.rookery.settings.TimestampType;
import io.rookery.settings.TopicEffects;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.Optional;

/** Turns a topic's settings into the records that storage and replication act on. */
final class TopicPolicies {
    private TopicPolicies() {}

    static TopicPolicy of(TopicSettings topic) {
        TopicEffects effects = topic.effects();
        return TopicPolicy.builder()
                .source(topic)
                .log(log(topic).withHolders(effects.holders()))
                .batches(batches(topic, effects))
                .expiry(effects.expiry())
                .minInSyncReplicas(topic.minimumIsr())
                .trimmable(topic.get(RetentionSettings.CLEANUP_POLICY).contains(CleanupPolicy.DELETE))
                .convertsDown(topic.get(RecordSettings.DOWNCONVERSION))
                .throttledLeaders(ThrottledReplicas.of(topic.get(ReplicationSettings.LEADER_THROTTLED_REPLICAS)))
                .throttledFollowers(ThrottledReplicas.of(topic.get(ReplicationSettings.FOLLOWER_THROTTLED_REPLICAS)))
                .build();
    }

    private static LogConfig log(TopicSettings topic) {
        List<CleanupPolicy> cleanup = topic.get(RetentionSettings.CLEANUP_POLICY);
        return LogConfig.DEFAULT
                .with(SegmentConfig.DEFAULT
                        .withMaxBytes(topic.get(StorageSettings.SEGMENT_BYTES))
                        .withMaxAgeMillis(topic.get(StorageSettings.SEGMENT_MS))
                        .withJitterMillis(topic.get(StorageSettings.SEGMENT_JITTER_MS))
                        .withMaxIndexBytes(topic.get(StorageSettings.INDEX_MAX_BYTES))
                        .withIndexIntervalBytes(topic.get(StorageSettings.INDEX_INTERVAL_BYTES))
                        .withPreallocate(topic.get(StorageSettings.PREALLOCATE)))
                .with(LogConfig.Flush.NEVER
                        .withMessages(topic.get(StorageSettings.FLUSH_MESSAGES))
                        .withMillis(topic.get(StorageSettings.FLUSH_MS)))
                .with(
                        cleanup.contains(CleanupPolicy.DELETE) && !TieredStorageSettings.copies(topic)
                                ? LogConfig.Retention.FOREVER
                                        .withMillis(topic.get(RetentionSettings.RETENTION_MS))
                                        .withBytes(topic.get(RetentionSettings.RETENTION_BYTES))
                                : LogConfig.Retention.FOREVER)
                .with(LogConfig.Compaction.DEFAULT
                        // A default of the brokers can ask for it, but it would drop the tombstones of remote records.
                        .withEnabled(cleanup.contains(CleanupPolicy.COMPACT)
                                && !topic.get(TieredStorageSettings.REMOTE_STORAGE))
                        .withMinDirtyRatio(topic.get(RetentionSettings.MIN_CLEANABLE_RATIO))
                        .withMinLagMillis(topic.get(RetentionSettings.MIN_COMPACTION_LAG_MS))
                        .withMaxLagMillis(topic.get(RetentionSettings.MAX_COMPACTION_LAG_MS))
                        .withDeleteRetentionMillis(topic.get(RetentionSettings.DELETE_RETENTION_MS)))
                .withFileDeleteDelayMillis(topic.get(StorageSettings.FILE_DELETE_DELAY_MS))
                .withExpectedAheadMillis(topic.maxFutureMillis() == Long.MAX_VALUE ? 0 : topic.maxFutureMillis());
    }

    private static BatchRules batches(TopicSettings topic, TopicEffects effects) {
        return BatchRules.builder()
                .check(effects.check())
                .maxBatchBytes(topic.get(RecordSettings.MAX_MESSAGE_BYTES))
                .compression(compression(topic))
                .appendTime(topic.get(RecordSettings.TIMESTAMP_TYPE) == TimestampType.LOG_APPEND_TIME)
                .maxPastMillis(topic.maxPastMillis())
                .maxFutureMillis(topic.maxFutureMillis())
                .requiresKeys(topic.get(RetentionSettings.CLEANUP_POLICY).contains(CleanupPolicy.COMPACT))
                .maxInflatedBytes(topic.get(RecordSettings.MAX_INFLATED_BATCH_BYTES))
                .build();
    }

    private static Optional<Compression> compression(TopicSettings topic) {
        return switch (topic.get(RecordSettings.COMPRESSION_TYPE)) {
            case PRODUCER -> Optional.empty();
            case UNCOMPRESSED -> Optional.of(Compression.of(Codec.NONE));
            case GZIP -> Optional.of(new Compression(Codec.GZIP, topic.get(RecordSettings.GZIP_LEVEL)));
            case SNAPPY -> Optional.of(Compression.of(Codec.SNAPPY));
            case LZ4 -> Optional.of(new Compression(Codec.LZ4, topic.get(RecordSettings.LZ4_LEVEL)));
            case ZSTD -> Optional.of(new Compression(Codec.ZSTD, topic.get(RecordSettings.ZSTD_LEVEL)));
        };
    }
}
