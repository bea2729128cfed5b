package io.rookery.tiering;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Kafka's limits on the rates of uploads and of remote fetches. A segment has over 200 bytes. */
class RemoteQuotaTest {
    private final TieredCluster tiers = new TieredCluster();
    private final SimulatedCluster cluster = tiers.cluster;
    private final TopicPartition orders = tiers.create("orders", List.of(1, 2, 3));

    @Test
    void partitionsTakeTurnsAtTheRateOfUploadsUntilItIsLifted() {
        TopicPartition other = tiers.create("other", List.of(1, 2, 3));
        alter("set:remote.log.manager.copy.max.bytes.per.second=20");
        tiers.write(orders, 16);
        tiers.write(other, 16);

        cluster.simulation.runFor(35_000);
        assertThat(tiers.bucket.keysWith("/segments/")).hasSize(4);
        assertThat(tiers.namedKeys(other)).isNotEmpty();

        alter("delete:remote.log.manager.copy.max.bytes.per.second");
        assertThat(tiers.bucket.keysWith("/segments/")).hasSize(10);
    }

    @Test
    void aFetchOverTheRateGetsLocalRecordsAndNoError() {
        tiers.write(orders, 7);
        tiers.awaitOffload(orders);
        alter("set:remote.log.manager.fetch.max.bytes.per.second=20");

        assertThat(SimulatedClient.values(tiers.fetch(1, orders, 0))).hasSize(3);
        assertThat(TieredCluster.batchesOf(tiers.fetch(1, orders, 3))).isEmpty();
        assertThat(SimulatedClient.values(tiers.fetch(1, orders, 6))).containsExactly("v006");

        cluster.simulation.runFor(11_000);
        assertThat(SimulatedClient.values(tiers.fetch(1, orders, 3))).hasSize(3);
    }

    @Test
    void otherRecordsWaitForRemoteOnesAsLongAsIsSet() {
        TopicPartition plain = tiers.client().create("plain", List.of(1, 2, 3));
        tiers.write(orders, 4);
        tiers.write(plain, 1);
        tiers.awaitOffload(orders);
        alter("set:remote.fetch.max.wait.ms=50");
        tiers.bucket.delayBy(request -> 400);
        SimulatedClient client = tiers.client();
        long before = cluster.simulation.monotonicMillis();

        client.fetch(
                        1,
                        SimulatedClient.fetchRequest(
                                SimulatedClient.position(orders, 0), SimulatedClient.position(plain, 0)))
                .release();

        assertThat(cluster.simulation.monotonicMillis() - before).isEqualTo(50);
    }

    private void alter(String edit) {
        tiers.configs.alter(1, "edit broker - " + edit);
        tiers.runRounds();
    }
}
