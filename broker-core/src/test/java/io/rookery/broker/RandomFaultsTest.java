package io.rookery.broker;

import static io.rookery.broker.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A producer keeps several batches in flight through faults that the seed picks. */
class RandomFaultsTest {
    private static final int ROUNDS = 25;
    private static final int WINDOW = 5;
    /** The one broker whose deaths cost it records. */
    private static final int FRAGILE = 1;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("rookery.seeds", 40));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyRecordIsStoredOnceInOrderOnAllReplicas(long seed) throws IOException {
        var cluster = new SimulatedCluster(seed).with("log.segment.bytes", 1024).start(1, 2, 3);
        Random random = cluster.simulation.random();
        TopicPartition orders = cluster.newClient().create("orders", List.of(1, 2, 3));
        int acknowledged = 0;
        int sent = 0;

        for (int round = 0; round < ROUNDS; round++) {
            List<CompletableFuture<String>> outcomes = sendWindow(cluster, orders, acknowledged, acknowledged + WINDOW);
            sent = acknowledged + WINDOW;
            cluster.simulation.runSteps(random.nextInt(60));
            injectFault(cluster, random);
            cluster.simulation.runFor(random.nextInt(40_000));
            acknowledged += acknowledgedPrefix(outcomes, acknowledged);
        }
        cluster.heal();
        IntStream.of(1, 2, 3)
                .filter(broker -> !cluster.running().contains(broker))
                .forEach(cluster::launch);
        cluster.simulation.runFor(120_000);
        cluster.awaitIsr(orders, 1, 2, 3);
        List<CompletableFuture<String>> rest = sendWindow(cluster, orders, acknowledged, sent);
        cluster.simulation.runFor(2000);

        assertThat(acknowledged + acknowledgedPrefix(rest, acknowledged)).isEqualTo(sent);
        assertThat(cluster.logOn(1, orders))
                .isEqualTo(IntStream.range(0, sent).mapToObj(String::valueOf).toList());
        assertThat(cluster.bytesOn(2, orders))
                .isEqualTo(cluster.bytesOn(1, orders))
                .isEqualTo(cluster.bytesOn(3, orders));
    }

    private static List<CompletableFuture<String>> sendWindow(
            SimulatedCluster cluster, TopicPartition id, int from, int to) {
        SimulatedClient client = cluster.newClient();
        int leader = Math.max(1, cluster.leader(id));
        return IntStream.range(from, to)
                .mapToObj(sequence -> client.startProduce(
                                leader, id, ALL, TestBatches.idempotent(42, 0, sequence, String.valueOf(sequence)))
                        .exceptionally(failure -> "lost"))
                .toList();
    }

    private static int acknowledgedPrefix(List<CompletableFuture<String>> outcomes, int firstOffset) {
        List<String> acknowledged = outcomes.stream()
                .map(outcome -> outcome.getNow("waiting"))
                .takeWhile(outcome -> outcome.startsWith("NONE"))
                .toList();
        assertThat(acknowledged)
                .isEqualTo(IntStream.range(0, acknowledged.size())
                        .mapToObj(index -> "NONE@" + (firstOffset + index))
                        .toList());
        return acknowledged.size();
    }

    private static void injectFault(SimulatedCluster cluster, Random random) throws IOException {
        int broker = 1 + random.nextInt(3);
        if (!cluster.running().contains(broker)) {
            cluster.launch(broker);
            return;
        }
        switch (random.nextInt(9)) {
            case 0, 1 -> {
                cluster.kill(broker);
                if (broker == FRAGILE) {
                    loseRecords(cluster.disk(broker), random);
                }
            }
            case 2 -> cluster.cutFromPeers(broker);
            case 3 -> cluster.session(broker).cutOff();
            case 4 -> cluster.session(broker).expireSession();
            case 5 -> cluster.session(broker).loseNextReply("/brokers/topics");
            default -> cluster.heal();
        }
    }

    private static void loseRecords(MemoryDisk disk, Random random) throws IOException {
        Path data = Path.of("/data");
        disk.crash(random);
        if (random.nextBoolean() && disk.status(data).isPresent()) {
            new Damage(disk).erase(data);
        }
    }
}
