package io.rookery.healing.scrub;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.longs;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** How often and how fast a broker reads its logs to look for damage. */
public final class ScrubSettings implements FeatureSettings {
    public static final Setting<Long> INTERVAL_MS = broker(
            "rookery.scrub.interval.ms",
            longs(0),
            604_800_000L,
            "The time in which the broker checks every batch of its logs once, spread evenly. 0 turns that off; what is read from disk is still checked, and damage is still mended.");
    public static final Setting<Long> MAX_BYTES_PER_SECOND = broker(
            "rookery.scrub.max.bytes.per.second",
            longs(1024),
            52_428_800L,
            "How fast a scrub may read, the periodic one or one of `rookery scrub`. If the logs are too large for the interval at this rate, a pass takes longer.");
}
