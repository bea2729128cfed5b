package io.rookery.broker.storage;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AlterReplicaLogDirsTest {
    private static final String RATE = "replica.alter.log.dirs.io.max.bytes.per.second";

    private final SimulatedCluster cluster =
            new SimulatedCluster(7).with("log.dirs", "/a,/b,/c").start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final StorageClient storage = new StorageClient(cluster);
    private final TopicPartition orders = client.create("orders", List.of(2, 3));

    @Test
    void aWaitingWriteAndAWaitingFetchOutliveTheMoveOfTheirLeader() {
        client.produce(2, orders, ALL, "before");
        cluster.network.cut(SimulatedCluster.host(2), SimulatedCluster.host(3));
        var write = client.startProduce(2, orders, ALL, TestBatches.of("during"));
        var fetch = cluster.newClient()
                .send(
                        2,
                        fetchRequest(position(orders, 1))
                                .sessionEpoch(0)
                                .minBytes(1)
                                .maxWaitMs(20_000)
                                .build(),
                        12);

        assertThat(storage.move(2, orders, "/b")).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(100);
        assertThat(storage.describe(2)).containsExactly("/b orders-0 size=148 lag=0");
        assertThat(write).isNotDone();
        cluster.heal();

        assertThat(cluster.simulation.resultOf(write)).isEqualTo("NONE@1");
        assertThat(SimulatedClient.values(SimulatedClient.only(cluster.simulation.resultOf(fetch))))
                .containsExactly("during");
        assertThat(cluster.state(orders).path("leader_epoch").asInt()).isZero();
    }

    @Test
    void bothReplicasMoveAtTheRateWhileWritesGoOn() {
        IntStream.range(0, 100).forEach(batch -> client.produce(2, orders, ALL, "x".repeat(5000)));
        storage.setOnBrokers(RATE, 100_000);
        storage.move(2, orders, "/b");
        storage.move(3, orders, "/c");
        long beganMillis = cluster.simulation.monotonicMillis();

        int written = 100;
        while (written < 300 && storage.describe(2).size() + storage.describe(3).size() > 2) {
            assertThat(client.produce(2, orders, ALL, "x".repeat(5000))).isEqualTo("NONE@" + written++);
            cluster.simulation.runFor(100);
        }

        assertThat(cluster.simulation.monotonicMillis() - beganMillis).isCloseTo(10_000, withinPercentage(15));
        assertThat(storage.describe(2)).containsExactly("/b orders-0 size=" + written * 5070 + " lag=0");
        assertThat(storage.describe(3)).containsExactly("/c orders-0 size=" + written * 5070 + " lag=0");
    }

    @Test
    void aMoveIsRedirectedOrCancelledByNamingAnotherDirectory() {
        client.produce(2, orders, ALL, "x".repeat(1000));
        storage.setOnBrokers(RATE, 0);

        storage.move(2, orders, "/b");
        assertThat(storage.move(2, orders, "/b")).isEqualTo(ErrorCode.NONE);
        assertThat(storage.describe(2))
                .containsExactly("/a orders-0 size=1070 lag=0", "/b orders-0 size=0 lag=1 future");
        storage.move(2, orders, "/c");
        assertThat(storage.describe(2))
                .containsExactly("/a orders-0 size=1070 lag=0", "/c orders-0 size=0 lag=1 future");
        assertThat(storage.move(2, orders, "/a")).isEqualTo(ErrorCode.NONE);

        storage.setOnBrokers(RATE, 1_000_000);
        cluster.simulation.runFor(1000);
        assertThat(storage.describe(2)).containsExactly("/a orders-0 size=1070 lag=0");
    }

    @Test
    void aMoveGoesOnAfterACrashAndStillKeepsToItsRate() {
        client.produce(2, orders, ALL, "x".repeat(1000));
        storage.setOnBrokers(RATE, 0);
        storage.move(3, orders, "/b");

        cluster.kill(3);
        cluster.start(3).awaitIsr(orders, 2, 3);
        assertThat(storage.describe(3))
                .containsExactly("/a orders-0 size=1070 lag=0", "/b orders-0 size=0 lag=1 future");
        storage.setOnBrokers(RATE, 1_000_000);
        cluster.simulation.runFor(1000);

        assertThat(storage.describe(3)).containsExactly("/b orders-0 size=1070 lag=0");
    }

    @Test
    void theDirectoryOfAReplicaThatIsNotHereYetIsRemembered() {
        assertThat(storage.move(1, new TopicPartition("later", 0), "/c"))
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);

        client.create("later", List.of(1));

        assertThat(storage.describe(1)).containsExactly("/c later-0 size=0 lag=0");
    }

    @Test
    void refusalsAreKafkas() {
        assertThat(storage.move(1, orders, "/b")).isEqualTo(ErrorCode.REPLICA_NOT_AVAILABLE);
        assertThat(storage.move(2, new TopicPartition("orders", 1), "/b"))
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(List.of("/d", "/b/", "b", "", "any"))
                .allSatisfy(path -> assertThat(storage.move(2, orders, path)).isEqualTo(ErrorCode.LOG_DIR_NOT_FOUND));
        assertThat(storage.move(1, client.create("x".repeat(214), List.of(1)), "/c"))
                .isEqualTo(ErrorCode.INVALID_TOPIC_EXCEPTION);
        assertThat(storage.move(1, client.create("x".repeat(213), List.of(1)), "/c"))
                .isEqualTo(ErrorCode.NONE);

        cluster.disk(2).failWhen((operation, path) -> path.startsWith("/b"));
        assertThat(storage.move(2, orders, "/b")).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
        assertThat(client.produce(2, orders, ALL, "still served")).isEqualTo("NONE@0");
        cluster.disk(2).failWhen((operation, path) -> path.startsWith("/a"));
        storage.describe(2);
        assertThat(storage.move(2, orders, "/c")).isEqualTo(ErrorCode.KAFKA_STORAGE_ERROR);
    }
}
