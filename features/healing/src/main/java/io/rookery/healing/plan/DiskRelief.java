package io.rookery.healing.plan;

import java.util.Optional;

/** Moves replicas off a broker whose disk is above the {@link DiskCeiling}, to brokers that stay below it. */
record DiskRelief(DraftLayout draft, Destinations destinations) {
    /** Logs that take less than this part of a disk are not what fills it. */
    private static final int LEAST_PART_OF_DISK = 100;

    /** Relieves all that it can, and tells whether it has moved anything. */
    boolean run() {
        boolean changed = false;
        for (DraftBroker broker : draft.receivers()) {
            for (Optional<ReplicaMove> move = find(broker); move.isPresent(); move = find(broker)) {
                move.get().applyTo(draft);
                changed = true;
            }
        }
        return changed;
    }

    /** The smallest replica that is enough, or else the largest that fits. */
    Optional<ReplicaMove> find(DraftBroker full) {
        long excess = -full.roomBelowCeiling;
        if (excess <= 0 || full.bytes < full.disk.orElseThrow().totalBytes() / LEAST_PART_OF_DISK) {
            return Optional.empty();
        }
        Optional<ReplicaMove> best = Optional.empty();
        long mostFreed = 0;
        for (DraftBroker other :
                draft.receivers().stream().sorted(destinations.byLoad()).toList()) {
            int enough = draft.movableAtLeast(full, other, excess);
            int partition = enough != PartitionBitSet.NONE ? enough : draft.movableAtMost(full, other, excess);
            long freed = partition == PartitionBitSet.NONE ? 0 : Math.min(excess, draft.bytes(partition));
            // A busier broker is chosen only for a much larger replica, since an idler one may have little room left.
            if (freed > 2 * mostFreed) {
                best = Optional.of(new ReplicaMove(partition, full, other));
                mostFreed = freed;
            }
        }
        return best;
    }
}
