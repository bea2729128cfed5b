package io.rookery.healing.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Moves a replica out of a rack that has at least two more of its partition than another rack has. */
record RackRepair(DraftLayout draft, Destinations destinations) {
    /** Repairs all that it can, and tells whether it has moved anything. */
    boolean run() {
        boolean changed = false;
        for (int partition = draft.size() - 1; partition >= 0; partition--) {
            for (Optional<ReplicaMove> move = find(partition); move.isPresent(); move = find(partition)) {
                move.get().applyTo(draft);
                changed = true;
            }
        }
        return changed;
    }

    Optional<ReplicaMove> find(int partition) {
        // While racks are being introduced, the first broker to name one would be given a replica of everything.
        if (!draft.knowsAllRacks()) {
            return Optional.empty();
        }
        List<DraftBroker> replicas = draft.replicas(partition);
        return replicas.stream()
                .filter(broker -> broker.mayReceive && broker.rack.count(partition) > 1)
                .max(Comparator.<DraftBroker>comparingInt(broker -> broker.rack.count(partition))
                        .thenComparing(destinations.byLoad()))
                .flatMap(from -> destinations
                        .best(
                                draft.receivers().stream()
                                        .filter(to -> to.rack.count(partition) < from.rack.count(partition) - 1
                                                && to.room() >= draft.bytes(partition)),
                                replicas,
                                draft.bytes(partition))
                        .map(to -> new ReplicaMove(partition, from, to)));
    }
}
