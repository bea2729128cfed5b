package io.rookery.settings;

import static io.rookery.settings.Setting.broker;
import static io.rookery.settings.ValueTypes.integers;
import static io.rookery.settings.ValueTypes.longs;

/** How much clients may make a broker keep in its heap. The defaults grow with the heap. */
public final class LimitSettings {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    // The controller tells a broker of all partitions at once, and no heap makes a request larger.
    private static final int PARTITIONS_IN_A_REQUEST = 200_000;

    public static final Setting<Integer> MAX_PARTITIONS = broker(
            "rookery.max.partitions",
            integers(1).or("auto", (int) Math.min(PARTITIONS_IN_A_REQUEST, HEAP_BYTES / 8192)),
            "auto",
            "The most partitions in the cluster, past which none is created; auto is one for each 8 KiB of heap, up to 200,000.");
    public static final Setting<Long> MAX_GROUP_BYTES = broker(
            "rookery.max.group.bytes",
            longs(1).or("auto", HEAP_BYTES / 3),
            "auto",
            "The heap for all the groups that the broker coordinates, with their members and offsets; auto is a third of it.");
    public static final Setting<Long> MAX_CONFIGURED_GROUPS = broker(
                    "rookery.max.configured.groups",
                    longs(1).or("auto", HEAP_BYTES / 32_768),
                    "auto",
                    "The most groups in the cluster that have settings of their own; auto is one for each 32 KiB of heap.")
            .changeable();
    public static final Setting<Long> MAX_TRANSACTION_BYTES = broker(
            "rookery.max.transaction.bytes",
            longs(1).or("auto", HEAP_BYTES / 8),
            "auto",
            "The heap for all the transactional ids that the broker coordinates, with the partitions of their open transactions; auto is an eighth of it.");
    public static final Setting<Long> MAX_PRODUCER_IDS = broker(
                    "rookery.max.producer.ids",
                    longs(1).or("auto", HEAP_BYTES / 1024),
                    "auto",
                    "The most producer ids that the broker remembers, counted once for each partition written to; auto is one for each KiB of heap.")
            .changeable();

    private LimitSettings() {}
}
