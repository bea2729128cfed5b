package io.rookery.healing.loop;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** The limits of the reassignments that the controller starts by itself. The controller's values count. */
public final class HealingSettings implements FeatureSettings {
    public static final Setting<Long> THROTTLE = broker(
                    "rookery.heal.throttle.bytes.per.second",
                    longs(1),
                    52_428_800,
                    "The bytes a second that each broker sends, and receives, for the reassignments that the controller starts by itself. It is raised for a copy that producers outrun.")
            .changeable();
    public static final Setting<Integer> MIN_FREE_PERCENT = broker(
                    "rookery.heal.min.free.percent",
                    integers(0).where(percent -> percent <= 100, "a percentage"),
                    10,
                    "The share of a disk that must stay free after the controller has put a replica on it by itself.")
            .changeable();
}
