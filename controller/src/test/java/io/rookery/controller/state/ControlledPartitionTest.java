package io.rookery.controller.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.Uuid;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ControlledPartitionTest {
    private final ClusterState cluster = new ClusterState();

    private ControlledPartition partitionOnLiveAndDeadBroker() {
        cluster.add(new LiveBroker(new BrokerInfo(1, List.of(), Optional.empty()), 10));
        return cluster.addPartition(cluster.addTopic("orders", new Uuid(1, 1)), 0, ReplicaAssignment.of(List.of(1, 2)));
    }

    @Test
    void deletionWaitsForTheDeadReplica() {
        ControlledPartition partition = partitionOnLiveAndDeadBroker();

        partition.beginDeletion();

        assertThat(partition.replicas())
                .map(partition::phaseOf)
                .containsExactly(ReplicaPhase.DELETING, ReplicaPhase.DELETION_DEFERRED);
        assertThatThrownBy(() -> partition.moveReplica(2, ReplicaPhase.DELETED))
                .hasMessage("Replica 2 of orders-0 cannot go from DELETION_DEFERRED to DELETED");
    }

    @Test
    void partitionBeingDeletedNeverGetsALeader() {
        ControlledPartition partition = partitionOnLiveAndDeadBroker();
        partition.beginDeletion();

        assertThatThrownBy(() -> partition.adopt(new PartitionState(1, 0, List.of(1), false, 1, 0)))
                .hasMessage("Partition orders-0 cannot go from DELETING to ONLINE");
    }
}
