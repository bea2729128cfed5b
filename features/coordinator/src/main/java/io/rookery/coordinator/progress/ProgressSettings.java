package io.rookery.coordinator.progress;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** The store in which features keep how far they have come in each partition. */
public final class ProgressSettings implements FeatureSettings {
    public static final Setting<Integer> PARTITIONS = broker(
            "rookery.progress.topic.num.partitions",
            integers(1),
            12,
            "The partitions that `__rookery_progress` is created with. It gets its replicas as `offsets.topic.replication.factor` says.");
    public static final Setting<Long> MAX_BYTES = broker(
            "rookery.max.progress.bytes",
            longs(1).or("auto", Runtime.getRuntime().maxMemory() / 8),
            "auto",
            "The heap for the partitions of `__rookery_progress` that the broker leads; auto is an eighth of it.");
}
