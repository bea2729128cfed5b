package io.rookery.settings;

import static io.rookery.settings.Setting.topic;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.longs;

/** Rookery has no tiered storage. Tools copy these settings from topic to topic all the same, so they are known. */
public final class TieredStorageSettings {
    private static final ValueType<Boolean> OFF = flag().where(on -> !on, "false, as Rookery has no tiered storage");

    public static final Setting<Boolean> REMOTE_STORAGE =
            topic("remote.storage.enable", OFF, false, "Whether old segments move to remote storage.");
    public static final Setting<Boolean> REMOTE_COPY_DISABLED =
            topic("remote.log.copy.disable", OFF, false, "Whether that moving is paused.");
    public static final Setting<Boolean> REMOTE_DELETE_ON_DISABLE =
            topic("remote.log.delete.on.disable", OFF, false, "Whether turning it off deletes the remote segments.");
    public static final Setting<Long> LOCAL_RETENTION_MS = topic(
                    "local.retention.ms", longs(-2), -2, "How long a moved segment also stays on the broker.")
            .orElse("log.local.retention.ms")
            .notActedOn();
    public static final Setting<Long> LOCAL_RETENTION_BYTES = topic(
                    "local.retention.bytes", longs(-2), -2, "How many bytes of moved segments also stay on the broker.")
            .orElse("log.local.retention.bytes")
            .notActedOn();

    private TieredStorageSettings() {}
}
