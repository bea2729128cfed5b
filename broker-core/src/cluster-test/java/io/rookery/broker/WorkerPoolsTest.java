package io.rookery.broker;

import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One kind of slow work must not hold up another. */
class WorkerPoolsTest {
    private static final String HALF_A_SEGMENT = "x".repeat(500);

    private final SimulatedCluster cluster =
            new SimulatedCluster(6).with("min.insync.replicas", 1).start(1, 2);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void coldReadsHoldUpNeitherRollsNorSyncsNorAFollowerThatCatchesUp() {
        TopicPartition orders = client.create("orders", List.of(1, 2), "segment.bytes=1000", "flush.messages=1");
        cluster.stop(2);
        cluster.threads(1).clientReaders().block();
        for (int offset = 0; offset < 4; offset++) {
            assertThat(client.produce(1, orders, -1, HALF_A_SEGMENT)).isEqualTo("NONE@" + offset);
        }
        var cold = cluster.newClient().send(1, fetchRequest(position(orders, 0)).build(), 12);

        cluster.start(2);
        cluster.awaitIsr(orders, 1, 2);

        assertThat(cold).isNotDone();
        cluster.threads(1).clientReaders().unblock();
        assertThat(SimulatedClient.values(SimulatedClient.only(cluster.simulation.resultOf(cold))))
                .containsExactly(HALF_A_SEGMENT);
    }

    @Test
    void compressionWaitsForNoPoolThatWaitsForADisk() {
        TopicPartition orders = client.create("orders", List.of(1), "compression.type=zstd");
        client.produce(1, orders, 1, "opens the files");
        cluster.threads(1).clientReaders().block();
        cluster.threads(1).brokerReaders().block();
        cluster.threads(1).diskWorkers().block();

        assertThat(client.produce(1, orders, 1, "compressed")).isEqualTo("NONE@1");
    }

    @Test
    void aRollWaitsForNoWorkThatComputes() {
        TopicPartition orders = client.create("orders", List.of(1), "segment.bytes=1000");
        cluster.threads(1).workers().block();

        client.produce(1, orders, 1, HALF_A_SEGMENT);

        assertThat(client.produce(1, orders, 1, HALF_A_SEGMENT)).isEqualTo("NONE@1");
    }
}
