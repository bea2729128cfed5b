package io.rookery.healing.balance;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** Whether and how the controller balances the cluster by itself. The controller's values count. */
public final class BalanceSettings implements FeatureSettings {
    public static final Setting<Boolean> ENABLED = broker(
                    "rookery.balance.enable",
                    flag(),
                    false,
                    "Whether the controller repairs rack spread, relieves hot and nearly full brokers, and fills new ones by itself.")
            .changeable();
    public static final Setting<Integer> INTERVAL_MS = broker(
                    "rookery.balance.interval.ms",
                    integers(100),
                    60_000,
                    "How often the controller measures the load while balancing is on. It waits for ten measurements after a broker has started, and averages traffic over thirty.")
            .changeable();
    public static final Setting<Integer> MAX_PARTITIONS = broker(
                    "rookery.balance.max.partitions",
                    integers(1),
                    5,
                    "The most partitions that balancing reassigns at one time.")
            .changeable();
    public static final Setting<Long> HOT_BYTES_PER_SECOND = broker(
                    "rookery.balance.hot.bytes.per.second",
                    longs(1),
                    1_048_576,
                    "A broker is hot only if its traffic exceeds the mean by this much, as well as by a quarter.")
            .changeable();
}
