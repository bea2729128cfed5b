package io.rookery.tracing;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** The notes behind {@code rookery trace} and {@code rookery audit}. */
public final class TracingSettings implements FeatureSettings {
    public static final Setting<Boolean> ENABLED = broker(
                    "rookery.trace.enable",
                    flag(),
                    true,
                    "Whether the broker notes who stores, fetches and commits which offsets. It begins once the feature switch is on.")
            .changeable();

    public static final Setting<Integer> INTERVAL_MS = broker(
            "rookery.trace.interval.ms",
            integers(100),
            10_000,
            "How long notes are gathered before they are written. A killed broker loses those of one interval.");

    public static final Setting<Integer> PARTITIONS = broker(
            "rookery.trace.topic.num.partitions",
            integers(1),
            6,
            "The partitions that `__rookery_trace` is created with. Each keeps a week of notes, or 512 MiB. It gets its replicas as `offsets.topic.replication.factor` says.");
}
