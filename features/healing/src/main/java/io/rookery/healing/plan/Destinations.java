package io.rookery.healing.plan;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses a broker for a replica that has to move. */
final class Destinations {
    /** What a replica weighs besides its bytes. Without it, one broker would get all the empty partitions. */
    private final long replicaWeight;
    /** Lets the traffic of an average replica weigh as much as its bytes do. */
    private final double trafficWeight;

    Destinations(DraftLayout draft) {
        replicaWeight = 1
                + (long) IntStream.range(0, draft.size())
                        .mapToLong(draft::bytes)
                        .average()
                        .orElse(0);
        long replicas = 0;
        long traffic = 0;
        for (int partition = 0; partition < draft.size(); partition++) {
            int count = draft.replicas(partition).size();
            replicas += count;
            traffic += count * draft.trafficShare(partition);
        }
        trafficWeight = traffic < TrafficBalance.LEAST_TOLERANCE ? 0 : (double) replicaWeight * replicas / traffic;
    }

    /** In the rack that the replicas which stay use least; then below the ceiling, or least above it; then idlest. */
    Optional<DraftBroker> best(Stream<DraftBroker> candidates, List<DraftBroker> kept, long bytes) {
        List<Rack> racks = kept.stream().map(broker -> broker.rack).toList();
        return candidates
                .filter(broker -> !kept.contains(broker))
                .min(Comparator.<DraftBroker>comparingInt(broker -> Collections.frequency(racks, broker.rack))
                        .thenComparingLong(broker -> Math.max(0, bytes - broker.roomBelowCeiling))
                        .thenComparing(byLoad()));
    }

    Comparator<DraftBroker> byLoad() {
        return Comparator.comparingDouble(
                broker -> broker.bytes + broker.replicas * replicaWeight + broker.trafficShare * trafficWeight);
    }
}
