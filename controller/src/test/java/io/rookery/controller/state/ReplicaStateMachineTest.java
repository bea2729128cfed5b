package io.rookery.controller.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Uuid;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.LeaderEligibility;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReplicaStateMachineTest {
    private static final int LIVE = 1;
    private static final int DEAD = 2;

    private final ClusterState cluster = new ClusterState(() -> {});
    private final ControlledPartition partition = partitionOnLiveAndDeadBroker();
    private final ReplicaStateMachine machine = partition.replicaStateMachine();

    private ControlledPartition partitionOnLiveAndDeadBroker() {
        cluster.add(new LiveBroker(new BrokerInfo(LIVE, List.of(), Optional.empty(), Optional.empty()), 10));
        return cluster.addPartition(
                cluster.addTopic("orders", new Uuid(1, 1)), 0, ReplicaAssignment.of(List.of(LIVE, DEAD)));
    }

    private List<ReplicaPhase> phases() {
        return partition.replicas().stream().map(machine::phaseOf).toList();
    }

    @Test
    void startedBrokersReplicaIsNewOnlyUntilThePartitionHasAState() {
        machine.onBrokerStarted(DEAD);
        assertThat(phases()).containsExactly(ReplicaPhase.NEW, ReplicaPhase.NEW);

        partition.adopt(new PartitionState(LIVE, 0, List.of(LIVE), false, 1, 0, LeaderEligibility.NONE));
        machine.onRoleAssigned(LIVE);
        machine.onBrokerDied(DEAD);
        machine.onBrokerStarted(DEAD);

        assertThat(phases()).containsExactly(ReplicaPhase.ONLINE, ReplicaPhase.RETURNING);
    }

    @Test
    void replicaOfABrokerThatIsShuttingDownNeverComesOnline() {
        machine.onControlledShutdown(LIVE);

        assertThatThrownBy(() -> machine.onRoleAssigned(LIVE))
                .hasMessage("Replica 1 of orders-0 cannot go from LEAVING to ONLINE");
    }

    @Test
    void reassignmentKeepsThePhasesOfTheReplicasThatStay() {
        machine.onRoleAssigned(LIVE);

        cluster.reassign(partition, ReplicaAssignment.of(List.of(3, LIVE)));

        assertThat(phases()).containsExactly(ReplicaPhase.OFFLINE, ReplicaPhase.ONLINE);
    }

    @Test
    void deletionWaitsForTheDeadReplica() {
        partition.beginDeletion();

        assertThat(phases()).containsExactly(ReplicaPhase.DELETING, ReplicaPhase.DELETION_DEFERRED);
        assertThatThrownBy(() -> machine.onDeletionAnswered(DEAD, true))
                .hasMessage("Replica 2 of orders-0 cannot go from DELETION_DEFERRED to DELETED");

        machine.onBrokerStarted(DEAD);
        machine.onDeletionAnswered(DEAD, true);
        assertThat(phases()).containsExactly(ReplicaPhase.DELETING, ReplicaPhase.DELETED);
    }
}
