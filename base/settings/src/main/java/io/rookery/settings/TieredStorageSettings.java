package io.rookery.settings;

import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.longs;

/** Kafka's topic settings for tiered storage. */
public final class TieredStorageSettings {
    public static final Setting<Boolean> REMOTE_STORAGE = topic(
            "remote.storage.enable",
            flag(),
            false,
            "Whether closed segments are uploaded to remote storage. The brokers need a store, and the topic cannot be compacted.");
    public static final Setting<Boolean> REMOTE_COPY_DISABLED = topic(
            "remote.log.copy.disable",
            flag(),
            false,
            "Whether uploads are paused. What is in remote storage stays readable until its retention ends.");
    public static final Setting<Boolean> REMOTE_DELETE_ON_DISABLE = topic(
            "remote.log.delete.on.disable",
            flag(),
            false,
            "Whether the remote segments are deleted while remote.storage.enable is false. That can only be turned off with this.");
    public static final Setting<Long> LOCAL_RETENTION_MS = topic(
                    "local.retention.ms",
                    longs(-2),
                    -2,
                    "How long an uploaded segment also stays on the broker; -2 for retention.ms.")
            .orElse("log.local.retention.ms");
    public static final Setting<Long> LOCAL_RETENTION_BYTES = topic(
                    "local.retention.bytes",
                    longs(-2),
                    -2,
                    "How many bytes of a tiered partition also stay on the broker; -2 for retention.bytes.")
            .orElse("log.local.retention.bytes");

    private TieredStorageSettings() {}

    /** If so, no segment goes before its upload, and tiering applies the retention. */
    public static boolean copies(TopicSettings topic) {
        return topic.get(REMOTE_STORAGE) && !topic.get(REMOTE_COPY_DISABLED);
    }
}
