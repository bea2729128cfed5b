package io.rookery.settings;

import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.longs;

import java.util.Map;
import java.util.Optional;

/** Kafka's settings for tiered storage, and the store's address. */
public final class TieredStorageSettings {
    public static final Setting<Boolean> SYSTEM_ENABLED = Setting.broker(
            "remote.log.storage.system.enable",
            flag(),
            false,
            "Whether the broker uses the store at rookery.remote.url, so that topics can be tiered.");
    public static final Setting<Optional<String>> URL = Setting.broker(
            "rookery.remote.url",
            ValueTypes.text().optional(),
            null,
            "The store: s3://BUCKET/PREFIX, or file:///PATH for a folder that exists. It must be the same on every broker.");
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

    /** A file of Kafka's names a plug-in in the place of an address. */
    static Optional<String> objection(String name, Map<String, String> file) {
        return name.equals(SYSTEM_ENABLED.name())
                        && Boolean.parseBoolean(file.get(name))
                        && file.getOrDefault(URL.name(), "").isEmpty()
                ? Optional.of(
                        name
                                + " asks for tiered storage, but rookery.remote.url is not set. Rookery loads no plug-in for it. Set that address, or remove this line.")
                : Optional.empty();
    }

    /** If so, no segment goes before its upload, and tiering applies the retention. */
    public static boolean copies(TopicSettings topic) {
        return topic.get(REMOTE_STORAGE) && !topic.get(REMOTE_COPY_DISABLED);
    }
}
