package io.rookery.controller.state;

import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/**
 * What the controller knows of the logs of a partition's replicas.
 *
 * @param intactSince for each broker, the zxid since which it has lost nothing; beyond any zxid if it is not there
 * @param minimumIsr the partition's minimum under each broker as its leader
 * @param logEnds what the replicas have answered, since the partition's state or their registration last changed
 */
public record ReplicaLogFacts(
        IntToLongFunction intactSince, IntUnaryOperator minimumIsr, Map<Integer, LogEnd> logEnds) {
    boolean trusts(PartitionState state, int broker) {
        return state.eligibility().trusts(broker, intactSince.applyAsLong(broker));
    }

    /** Who holds every committed record once the ISR is this one, of which the {@code admitted} are now vouched for. */
    LeaderEligibility eligibility(
            Map<Integer, Long> formerHolders, List<Integer> isr, List<Integer> admitted, int minimum) {
        Map<Integer, Long> holders = new HashMap<>(formerHolders);
        admitted.forEach(broker -> holders.put(broker, intactSince.applyAsLong(broker)));
        if (isr.size() >= minimum) {
            // The high watermark can now move, and leave the others behind.
            holders.keySet().retainAll(isr);
        }
        return new LeaderEligibility(minimum, Map.copyOf(holders));
    }
}
