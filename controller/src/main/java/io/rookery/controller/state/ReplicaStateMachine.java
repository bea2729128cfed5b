package io.rookery.controller.state;

import static io.rookery.controller.state.ReplicaPhase.DELETED;
import static io.rookery.controller.state.ReplicaPhase.DELETING;
import static io.rookery.controller.state.ReplicaPhase.DELETION_DEFERRED;
import static io.rookery.controller.state.ReplicaPhase.LEAVING;
import static io.rookery.controller.state.ReplicaPhase.NEW;
import static io.rookery.controller.state.ReplicaPhase.OFFLINE;
import static io.rookery.controller.state.ReplicaPhase.ONLINE;
import static io.rookery.controller.state.ReplicaPhase.RETURNING;

import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.ThreadOwner;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/**
 * Holds the phases of one partition's replicas, and makes every transition. Callers say what has happened, and this
 * decides the phase that follows; an illegal one throws. {@link Election} then picks leader and ISR from the phases.
 */
public final class ReplicaStateMachine {
    private static final Map<ReplicaPhase, Set<ReplicaPhase>> LEGAL_TRANSITIONS = Map.ofEntries(
            Map.entry(NEW, Set.of(ONLINE, RETURNING, LEAVING, OFFLINE, DELETING)),
            Map.entry(ONLINE, Set.of(LEAVING, OFFLINE, DELETING)),
            Map.entry(RETURNING, Set.of(ONLINE)),
            Map.entry(LEAVING, Set.of(OFFLINE, DELETING)),
            Map.entry(OFFLINE, Set.of(NEW, RETURNING, DELETION_DEFERRED)),
            Map.entry(DELETING, Set.of(DELETED, DELETION_DEFERRED)),
            Map.entry(DELETION_DEFERRED, Set.of(DELETING)),
            Map.entry(DELETED, Set.of()));

    private final TopicPartition id;
    private final PartitionStateMachine partition;
    private final ThreadOwner owner;
    private List<Integer> replicas;
    private ReplicaPhase[] phases;

    ReplicaStateMachine(
            TopicPartition id,
            PartitionStateMachine partition,
            List<Integer> replicas,
            IntFunction<ReplicaPhase> firstPhase,
            ThreadOwner owner) {
        this.id = id;
        this.partition = partition;
        this.owner = owner;
        this.replicas = replicas;
        this.phases = replicas.stream().map(firstPhase::apply).toArray(ReplicaPhase[]::new);
    }

    /** Where a replica starts when the controller first learns of it. */
    static ReplicaPhase firstPhase(boolean brokerIsAlive, boolean brokerIsShuttingDown) {
        if (!brokerIsAlive) {
            return OFFLINE;
        }
        return brokerIsShuttingDown ? LEAVING : NEW;
    }

    ReplicaPhase phaseOf(int broker) {
        int index = replicas.indexOf(broker);
        return index < 0 ? OFFLINE : phases[index];
    }

    boolean hasAnyIn(ReplicaPhase wanted) {
        return Arrays.asList(phases).contains(wanted);
    }

    /** The partition turns out to have a stored state, so the replica is not new. */
    public void onStateLoaded(int broker, boolean restartedSince) {
        transitionTo(broker, restartedSince ? RETURNING : ONLINE);
    }

    /** The election is over, and the broker is being sent its LeaderAndIsr. */
    public void onRoleAssigned(int broker) {
        transitionTo(broker, ONLINE);
    }

    /** The broker has registered, or has room again for a replica that it could not create. */
    public void onBrokerStarted(int broker) {
        if (partition.phase() != PartitionPhase.DELETING) {
            transitionTo(broker, partition.phase() == PartitionPhase.NEW ? NEW : RETURNING);
        } else if (phaseOf(broker) == DELETION_DEFERRED) {
            transitionTo(broker, DELETING);
        }
    }

    public void onControlledShutdown(int broker) {
        transitionTo(broker, LEAVING);
    }

    void onBrokerDied(int broker) {
        if (phaseOf(broker).isRunning()) {
            transitionTo(broker, OFFLINE);
        } else if (phaseOf(broker) == DELETING) {
            transitionTo(broker, DELETION_DEFERRED);
        }
    }

    public void onLogDirFailed(int broker) {
        transitionTo(broker, OFFLINE);
    }

    /** Replicas that stay keep their phases, and those that are dropped are forgotten. */
    void onReassigned(List<Integer> next, IntFunction<ReplicaPhase> firstPhase) {
        owner.checkOwner();
        phases = next.stream()
                .map(broker -> replicas.contains(broker) ? phaseOf(broker) : firstPhase.apply(broker))
                .toArray(ReplicaPhase[]::new);
        replicas = next;
    }

    void onDeletionBegun() {
        replicas.stream()
                .distinct()
                .forEach(broker -> transitionTo(broker, phaseOf(broker).isRunning() ? DELETING : DELETION_DEFERRED));
    }

    /** The broker has answered the StopReplica that told it to delete the replica. */
    public void onDeletionAnswered(int broker, boolean deleted) {
        transitionTo(broker, deleted ? DELETED : DELETION_DEFERRED);
    }

    public void onDeletionRetried(int broker) {
        transitionTo(broker, DELETING);
    }

    private void transitionTo(int broker, ReplicaPhase next) {
        owner.checkOwner();
        ReplicaPhase current = phaseOf(broker);
        if (!LEGAL_TRANSITIONS.getOrDefault(current, Set.of()).contains(next)) {
            throw new IllegalStateException(
                    "Replica %d of %s cannot go from %s to %s".formatted(broker, id, current, next));
        }
        phases[replicas.indexOf(broker)] = next;
    }
}
