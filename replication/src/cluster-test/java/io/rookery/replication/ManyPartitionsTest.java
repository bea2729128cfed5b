package io.rookery.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManyPartitionsTest {
    private static final int PARTITIONS = 1000;

    private final SimulatedCluster cluster =
            new SimulatedCluster(3).with("rookery.failover.enable", false).start(1, 2);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void aFollowerOfManyPartitionsGoesOnWhenItReachesItsLeaderAgain() {
        var wide = CreateTopicsRequest.Topic.builder()
                .name("wide")
                .numPartitions(-1)
                .replicationFactor((short) -1)
                .assignments(IntStream.range(0, PARTITIONS)
                        .mapToObj(index -> new CreateTopicsRequest.Assignment(index, List.of(1, 2)))
                        .toList());
        client.call(
                1, CreateTopicsRequest.builder().topics(List.of(wide.build())).build());
        var last = new TopicPartition("wide", PARTITIONS - 1);
        assertThat(client.produce(1, last, SimulatedClient.ALL, "before")).isEqualTo("NONE@0");

        cluster.network.refuseConnections(SimulatedCluster.host(1));
        cluster.network.resetConnections(SimulatedCluster.host(2));
        var waiting = client.startProduce(1, last, SimulatedClient.ALL, TestBatches.of("after"));
        cluster.simulation.runFor(2000);
        assertThat(waiting).isNotDone();
        cluster.network.heal();
        cluster.runUntil(waiting::isDone);

        assertThat(waiting).isCompletedWithValue("NONE@1");
        assertThat(cluster.logOn(2, last)).containsExactly("before", "after");
    }
}
