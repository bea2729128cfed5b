package io.rookery.controller.reassignment;

import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaImpairments;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.MinimumIsr;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * A cancellation or a new target drops the replicas that only the earlier target had. Kafka deletes them at once, even if
 * no other is in sync. Here, complete ones stay for as long as the minimum ISR is not met without them.
 */
final class RetainedCopies {
    private RetainedCopies() {}

    /** The next assignment, retaining those of the partition's other replicas that it needs now, and no more. */
    static ReplicaAssignment addTo(ReplicaAssignment next, ControlledPartition partition, ClusterState cluster) {
        List<Integer> wanted = next.retaining(List.of()).replicas();
        List<Integer> dropped = partition.replicas().stream()
                .filter(broker -> !wanted.contains(broker))
                .toList();
        return next.retaining(partition
                .state()
                .map(state -> needed(dropped, state, isWhole(partition, cluster)))
                .orElse(List.of()));
    }

    /** Whether the target is in the ISR but too damaged to do without the other members, from which it is mended. */
    static boolean areNeededToMend(List<Integer> target, ControlledPartition partition, ClusterState cluster) {
        long whole = target.stream().filter(isWhole(partition, cluster)).count();
        return partition
                .state()
                .filter(state -> !target.containsAll(state.isr()))
                .filter(state ->
                        whole < Math.min(target.size(), state.eligibility().minimumIsr()))
                .isPresent();
    }

    private static Predicate<Integer> isWhole(ControlledPartition partition, ClusterState cluster) {
        ReplicaImpairments impairments = cluster.impairments(partition);
        return broker -> !impairments.of(broker).contains(Impairment.DAMAGED);
    }

    private static List<Integer> needed(List<Integer> dropped, PartitionState state, Predicate<Integer> isWhole) {
        // Until a leader is elected, nobody knows which of the holders has kept every record.
        List<Integer> complete = new ArrayList<>(
                state.hasLeader() ? state.isr().stream().filter(isWhole).toList() : List.of());
        List<Integer> needed = new ArrayList<>();
        for (Integer broker : dropped) {
            if (MinimumIsr.isMetWithout(broker, complete, state.eligibility().minimumIsr())) {
                complete.remove(broker);
            } else if (state.isr().contains(broker)
                    || state.eligibility().holders().containsKey(broker)) {
                needed.add(broker);
            }
        }
        return needed;
    }
}
