package io.rookery.telemetry;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** The metrics that clients push. */
public final class TelemetrySettings implements FeatureSettings {
    public static final Setting<Integer> MAX_BYTES = broker(
            "telemetry.max.bytes",
            integers(1),
            1_048_576,
            "The most that a client may push of its metrics at a time, compressed or not.");
}
