package io.rookery.controller.healing;

import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One partition at one moment.
 *
 * @param leader {@link PartitionState#NO_LEADER} if it has none
 * @param holders the replicas that were given every committed record: the ISR, and those that left it while nothing could be committed
 * @param offline the replicas whose broker is gone, or whose log directory has failed
 */
public record PartitionFacts(
        TopicPartition id,
        Uuid topicId,
        ReplicaAssignment assignment,
        int leader,
        List<Integer> isr,
        Set<Integer> holders,
        List<Integer> offline) {
    static PartitionFacts of(ControlledPartition partition) {
        Optional<PartitionState> state = partition.state();
        return new PartitionFacts(
                partition.id(),
                partition.topicId(),
                partition.assignment(),
                partition.leader(),
                state.map(PartitionState::isr).orElse(List.of()),
                state.map(stored -> stored.eligibility().holders().keySet()).orElse(Set.of()),
                partition.replicasIn(ReplicaPhase.OFFLINE));
    }

    public boolean hasLeader() {
        return leader != PartitionState.NO_LEADER;
    }

    public boolean isOwnedBy(ReassignmentOwner owner) {
        return assignment.isReassigning() && assignment.owner() == owner;
    }

    /** The replicas that a reassignment is filling just now. */
    public List<Integer> copying() {
        return assignment.adding().stream()
                .filter(broker -> hasLeader() && !isr.contains(broker) && !offline.contains(broker))
                .toList();
    }
}
