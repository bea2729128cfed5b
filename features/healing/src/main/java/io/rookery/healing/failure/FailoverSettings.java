package io.rookery.healing.failure;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** How brokers find a dead one before ZooKeeper does. */
public final class FailoverSettings implements FeatureSettings {
    public static final Setting<Boolean> ENABLED = broker(
            "rookery.failover.enable",
            flag(),
            true,
            "Whether this broker probes its neighbours, evicts dead ones, and may itself be evicted. If not, it counts as dead only when its ZooKeeper session ends.");
    public static final Setting<Integer> SILENCE_MS = broker(
            "rookery.failover.silence.ms",
            integers(300),
            1500,
            "How long a neighbour may answer neither probes nor ZooKeeper before it is evicted. Keep it well above the longest pause of a broker's JVM or machine. Each 10,000 partitions in the cluster add a second, up to five.");
    public static final Setting<Integer> REFUSAL_MS = broker(
            "rookery.failover.refusal.ms",
            integers(40),
            200,
            "How long a neighbour whose port refuses connections has to answer through ZooKeeper.");
    public static final Setting<Integer> MAX_EVICTIONS_PER_MINUTE = broker(
            "rookery.failover.max.evictions.per.minute",
            integers(1),
            6,
            "The most evictions that this broker makes in any minute.");
}
