package io.rookery.healing.leader;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.flag;
import static io.rookery.settings.ValueTypes.integers;

import io.rookery.settings.FeatureSettings;
import io.rookery.settings.Setting;

/** When a broker that is slow or cut off gives up its leaderships. */
public final class HandoverSettings implements FeatureSettings {
    public static final Setting<Boolean> ENABLED = broker(
            "rookery.handover.enable",
            flag(),
            true,
            "Whether this broker gives up its leaderships when it is cut off from its followers, or its disk or network is too slow to commit writes. Either way, it answers other brokers' checks.");
    public static final Setting<Integer> STALL_MS = broker(
            "rookery.handover.stall.ms",
            integers(200),
            1000,
            "How long a write may wait for the disk, or for the first of its followers, before this broker has the others check whether it is at fault. A hand-over takes about three and a half times as long.");
    public static final Setting<Integer> RECOVERY_MS = broker(
            "rookery.handover.recovery.ms",
            integers(0),
            10_000,
            "How long a broker that was slow or cut off must pass every check before it rejoins ISRs and may lead again. It doubles with each relapse within ten minutes, up to 32 times this value.");
    public static final Setting<Integer> PROBE_BYTES = broker(
            "rookery.handover.probe.bytes",
            integers(0).where(bytes -> bytes <= 1 << 20, "at most 1048576"),
            65_536,
            "The bytes that this broker sends to another, and gets back, in each probe of a check. A link counts as too slow if that takes about as long as rookery.handover.stall.ms.");
}
