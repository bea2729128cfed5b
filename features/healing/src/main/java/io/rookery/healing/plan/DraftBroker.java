package io.rookery.healing.plan;

import java.util.Optional;

/** A broker in a draft, with what it holds so far. */
final class DraftBroker {
    private static final long UNLIMITED = Long.MAX_VALUE / 4;

    final int id;
    /** Whether it runs and is not drained. */
    final boolean mayReceive;

    final Rack rack;
    final PartitionBitSet partitions;
    /** As it was before the plan. */
    final Optional<DiskSpace> disk;

    int replicas;
    int leaders;
    long bytes;
    /** The bytes a second that it carries, if the preferred leaders lead. */
    long traffic;
    /** The same if each partition's replicas took turns to lead, so it does not depend on their order. */
    long trafficShare;
    /** The bytes that it can gain before its disk reaches the {@link DiskCeiling}; negative above that. */
    long roomBelowCeiling = UNLIMITED;
    /** What it gives away does not add to this, as an old replica is deleted only after the copy. */
    long roomForCopies = UNLIMITED;

    DraftBroker(int id, boolean mayReceive, Rack rack, Optional<DiskSpace> disk, int capacity) {
        this.id = id;
        this.mayReceive = mayReceive;
        this.rack = rack;
        this.disk = disk;
        this.partitions = new PartitionBitSet(capacity);
    }

    void keepFree(int percent) {
        disk.ifPresent(space -> roomForCopies = Math.min(roomForCopies, space.roomKeepingFree(percent)));
    }

    /** The size of the largest replica that balancing may give it. */
    long room() {
        return Math.min(roomBelowCeiling, roomForCopies);
    }
}
