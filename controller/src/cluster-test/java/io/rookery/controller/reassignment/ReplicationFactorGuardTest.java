package io.rookery.controller.reassignment;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicationFactorGuardTest {
    private final SimulatedCluster cluster = new SimulatedCluster(1).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(1, 2));

    @Test
    void onlyAsManyReplicasAsBeforeAreAllowedIfTheRequestSaysSo() {
        assertThat(reassign(List.of(3))).isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR);
        assertThat(reassign(List.of(1, 2, 3))).isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR);
        assertThat(cluster.isr(orders)).containsExactlyInAnyOrder(1, 2);

        assertThat(reassign(List.of(3, 2))).isEqualTo(ErrorCode.NONE);
        cluster.awaitIsr(orders, 2, 3);
    }

    private ErrorCode reassign(List<Integer> target) {
        var topic = new AlterPartitionReassignmentsRequest.Topic(
                "orders", List.of(new AlterPartitionReassignmentsRequest.Partition(0, target)));
        var request = AlterPartitionReassignmentsRequest.builder()
                .allowReplicationFactorChange(false)
                .topics(List.of(topic));
        return client.call(client.controller(), request.build())
                .responses()
                .get(0)
                .partitions()
                .get(0)
                .errorCode();
    }
}
