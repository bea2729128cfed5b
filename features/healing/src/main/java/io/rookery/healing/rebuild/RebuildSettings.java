package io.rookery.healing.rebuild;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** When the controller rebuilds lost replicas. The controller's values count. */
public final class RebuildSettings implements FeatureSettings {
    public static final Setting<Long> AFTER_MS = broker(
                    "rookery.heal.after.ms",
                    longs(-1),
                    1_800_000,
                    "How long a broker may be gone, or a log directory failed, before the controller rebuilds its replicas on other brokers. With -1 it never does.")
            .changeable();
    public static final Setting<Integer> MAX_PARTITIONS = broker(
                    "rookery.heal.max.partitions",
                    integers(1),
                    20,
                    "The most partitions that are being rebuilt at one time.")
            .changeable();
    public static final Setting<Integer> MAX_GONE_BROKERS = broker(
                    "rookery.heal.max.gone.brokers",
                    integers(1),
                    3,
                    "Nothing is rebuilt while more brokers than this are gone. Nor is it while several are gone that make up more than a third of the cluster.")
            .changeable();
}
