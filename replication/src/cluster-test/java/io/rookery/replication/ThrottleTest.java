package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.rookery.protocol.TopicPartition;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Broker 3 returns with much to copy from brokers 1 and 2. */
class ThrottleTest {
    private final SimulatedCluster cluster =
            new SimulatedCluster(7).with("min.insync.replicas", 1).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final StorageClient storage = new StorageClient(cluster);
    private final List<TopicPartition> behind = new ArrayList<>();

    @ParameterizedTest(name = "{0}: {1} bytes a second, {2} partitions of {3} batches of {4} bytes")
    @CsvSource({
        "leader, 1000, 1, 100, 100", "follower, 1000, 1, 100, 100",
        "leader, 20000, 1, 12, 1000000", "follower, 20000, 1, 12, 1000000",
        "leader, 2000000, 12, 1, 1000000", "follower, 2000000, 12, 1, 1000000",
        "leader, 100000, 150, 3, 1000", "follower, 100000, 150, 3, 1000",
        "leader follower, 1000000, 4, 100, 16000"
    })
    void catchingUpKeepsToTheRateFromTheStart(String sides, long rate, int partitions, int batches, int batchBytes) {
        fallBehind(partitions, batches, batchBytes, 2);
        throttle(sides, rate, "*");
        cluster.simulation.runFor(60_000);
        long expectedMillis = storage.bytesOn(2) * 1000 / rate;

        cluster.start(3);
        long beganMillis = cluster.simulation.monotonicMillis();
        cluster.simulation.runFor(expectedMillis / 10);
        assertThat(storage.bytesOn(3)).isLessThanOrEqualTo(storage.bytesOn(2) / 10 + rate / 5 + batchBytes + 200);
        cluster.simulation.runFor(expectedMillis * 7 / 10);

        assertThat(millisUntilInSync(beganMillis)).isCloseTo(expectedMillis, withinPercentage(15));
    }

    @Test
    void aFollowersRateIsSharedBetweenItsLeaders() {
        fallBehind(6, 50, 10_000, 1, 2);
        throttle("follower", 300_000, "0:3");

        cluster.start(3);

        assertThat(millisUntilInSync(cluster.simulation.monotonicMillis())).isCloseTo(10_000, withinPercentage(15));
    }

    @ParameterizedTest
    @ValueSource(strings = {"leader", "follower"})
    void writesToOtherPartitionsAreNeitherDelayedNorCharged(String side) {
        TopicPartition unlisted = client.create("unlisted", List.of(2, 3));
        TopicPartition inSync = client.create("in-sync", List.of(2, 3));
        storage.setOnTopic("in-sync", side + ".replication.throttled.replicas", "*");
        fallBehind(2, 10, 100_000, 2);
        throttle(side, 100_000, "*");
        cluster.start(3);
        long beganMillis = cluster.simulation.monotonicMillis();
        cluster.awaitIsr(unlisted, 2, 3);
        cluster.awaitIsr(inSync, 2, 3);

        for (int round = 0; round < 100; round++) {
            long sentMillis = cluster.simulation.monotonicMillis();
            assertThat(client.produce(2, unlisted, ALL, "x")).startsWith("NONE");
            assertThat(client.produce(2, inSync, ALL, "x".repeat(30_000))).startsWith("NONE");
            assertThat(cluster.simulation.monotonicMillis()).isEqualTo(sentMillis);
            cluster.simulation.runFor(130);
        }

        assertThat(millisUntilInSync(beganMillis)).isCloseTo(20_000, withinPercentage(15));
    }

    @ParameterizedTest
    @CsvSource({"leader, 0:3", "follower, 0:2", "follower, 1:3"})
    void replicasThatAreNotListedAreFree(String side, String listed) {
        fallBehind(1, 10, 100_000, 2);
        throttle(side, 1, listed);

        cluster.start(3);

        assertThat(millisUntilInSync(cluster.simulation.monotonicMillis())).isLessThan(1000);
    }

    @ParameterizedTest
    @CsvSource({"leader, rate", "follower, rate", "leader, list", "follower, list"})
    void aStandstillEndsWhenTheSettingsChange(String side, String changed) {
        fallBehind(40, 2, 1000, 2);
        throttle(side, 0, "*");
        cluster.start(3).simulation.runFor(10_000);
        assertThat(storage.bytesOn(3)).isZero();

        long beganMillis = cluster.simulation.monotonicMillis();
        throttle(side, changed.equals("rate") ? 500_000_000 : 0, changed.equals("rate") ? "*" : "9:9");

        assertThat(millisUntilInSync(beganMillis)).isLessThan(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"leader", "follower"})
    void aReplicaUnderSteadyWritesJoinsOnceTheRateHasMadeUpTheDifference(String side) {
        fallBehind(1, 100, 10_000, 2);
        throttle(side, 200_000, "*");
        cluster.start(3);
        long beganMillis = cluster.simulation.monotonicMillis();

        for (int round = 0; round < 200 && !cluster.isr(behind.get(0)).contains(3); round++) {
            client.produce(2, behind.get(0), ALL, "x".repeat(10_000));
            cluster.simulation.runFor(100);
        }

        assertThat(cluster.simulation.monotonicMillis() - beganMillis).isCloseTo(10_000, withinPercentage(15));
    }

    @Test
    void emptyPartitionsDoNotHoldUpTheQueue() {
        fallBehind(100, 0, 0, 2);
        throttle("follower", 1000, "*");

        cluster.start(3);

        assertThat(millisUntilInSync(cluster.simulation.monotonicMillis())).isLessThan(500);
    }

    private void fallBehind(int partitions, int batches, int batchBytes, int... leaders) {
        IntStream.range(0, partitions)
                .forEach(index ->
                        behind.add(client.create("topic-" + index, List.of(leaders[index % leaders.length], 3))));
        cluster.stop(3);
        for (TopicPartition id : behind) {
            int leader = cluster.leader(id);
            IntStream.range(0, batches)
                    .forEach(batch -> assertThat(client.produce(leader, id, ALL, "x".repeat(batchBytes)))
                            .startsWith("NONE"));
        }
    }

    private void throttle(String sides, long rate, String replicas) {
        for (String side : List.of(sides.split(" "))) {
            storage.setOnBrokers(side + ".replication.throttled.rate", rate);
            behind.forEach(id -> storage.setOnTopic(id.topic(), side + ".replication.throttled.replicas", replicas));
        }
    }

    private long millisUntilInSync(long beganMillis) {
        behind.forEach(id -> cluster.runUntil(() -> cluster.isr(id).contains(3)));
        return cluster.simulation.monotonicMillis() - beganMillis;
    }
}
