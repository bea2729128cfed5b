package io.rookery.tiering.policy;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;
import io.rookery.settings.ValueTypes;

/** When tiering acts. Kafka's own topic settings are in {@link TieredStorageSettings}. */
public final class TieringSettings implements FeatureSettings {
    public static final Setting<Long> TASK_INTERVAL_MS = Setting.broker(
            "remote.log.manager.task.interval.ms",
            ValueTypes.longs(1),
            30_000,
            "How often local and total retention are applied to tiered topics. Uploads do not wait for it.");
    public static final Setting<Long> COPY_RATE = Setting.broker(
                    "remote.log.manager.copy.max.bytes.per.second",
                    ValueTypes.longs(1),
                    Long.MAX_VALUE,
                    "How fast a broker uploads, on average: a segment waits until those before it are paid for.")
            .changeable();
    public static final Setting<Long> FETCH_RATE = Setting.broker(
                    "remote.log.manager.fetch.max.bytes.per.second",
                    ValueTypes.longs(1),
                    Long.MAX_VALUE,
                    "How fast a broker serves remote records to consumers. What queues, routes and the trace read counts, but does not wait.")
            .changeable();
    public static final Setting<Integer> FETCH_WAIT_MS = Setting.broker(
                    "remote.fetch.max.wait.ms",
                    ValueTypes.integers(1),
                    500,
                    "How long a fetch that has other records waits for remote ones.")
            .changeable();
    public static final Setting<Long> ROLL_MS = Setting.topic(
                    "rookery.remote.roll.ms",
                    ValueTypes.longs(1),
                    3_600_000,
                    "How long after its first record a segment of a tiered topic is closed, so that it can be uploaded.")
            .orElse("rookery.log.remote.roll.ms")
            .behindFeatureSwitch()
            .unlistedUntilSet();
    public static final Setting<Integer> LAYOUT = Setting.topic(
                    "rookery.remote.layout",
                    ValueTypes.integers(0),
                    0,
                    "The version of the layout in the bucket. Brokers set it, and so tell their own tiered topics from Kafka's.")
            .setByBroker()
            .unlistedUntilSet();
    public static final Setting<Boolean> RESTORE = Setting.topic(
                    "rookery.remote.restore",
                    ValueTypes.flag(),
                    false,
                    "Whether an empty partition serves nobody until a restore has put its records in the bucket. Only a new topic can be given it.")
            .behindFeatureSwitch()
            .unlistedUntilSet();
}
