package io.rookery.controller.state;

import static io.rookery.controller.state.PartitionPhase.DELETING;
import static io.rookery.controller.state.PartitionPhase.NEW;
import static io.rookery.controller.state.PartitionPhase.OFFLINE;
import static io.rookery.controller.state.PartitionPhase.ONLINE;

import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.PartitionState;
import io.rookery.runtime.ThreadOwner;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds one partition's phase, with the leader and ISR that it follows from, and makes every transition. An illegal one
 * throws. {@link Election} decides the next leader and ISR, and {@code PartitionLeaders} stores them in ZooKeeper and
 * only then brings them here.
 */
final class PartitionStateMachine {
    private static final Map<PartitionPhase, Set<PartitionPhase>> LEGAL_TRANSITIONS = Map.ofEntries(
            Map.entry(NEW, Set.of(ONLINE, OFFLINE, DELETING)),
            Map.entry(ONLINE, Set.of(ONLINE, OFFLINE, DELETING)),
            Map.entry(OFFLINE, Set.of(ONLINE, OFFLINE, DELETING)),
            Map.entry(DELETING, Set.of()));

    private final TopicPartition id;
    private final ThreadOwner owner;
    private PartitionPhase phase = NEW;
    private @Nullable PartitionState state;

    PartitionStateMachine(TopicPartition id, ThreadOwner owner) {
        this.id = id;
        this.owner = owner;
    }

    PartitionPhase phase() {
        return phase;
    }

    Optional<PartitionState> state() {
        return Optional.ofNullable(state);
    }

    int leader() {
        return state == null ? PartitionState.NO_LEADER : state.leader();
    }

    /** ZooKeeper holds this leader and ISR. */
    void onStateStored(PartitionState stored) {
        transitionTo(stored.hasLeader() ? ONLINE : OFFLINE);
        state = stored;
    }

    void onDeletionBegun() {
        transitionTo(DELETING);
    }

    private void transitionTo(PartitionPhase next) {
        owner.checkOwner();
        if (!LEGAL_TRANSITIONS.getOrDefault(phase, Set.of()).contains(next)) {
            throw new IllegalStateException("Partition %s cannot go from %s to %s".formatted(id, phase, next));
        }
        phase = next;
    }
}
