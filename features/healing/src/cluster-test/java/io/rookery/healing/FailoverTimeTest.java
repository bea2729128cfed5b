package io.rookery.healing;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How long writers wait, with default settings and broker 1 as the controller. Work takes no simulated time, so these
 * are the waits that the design itself imposes, and each limit leaves the rest of its promise to the machine.
 */
class FailoverTimeTest {
    private static final int RETRY_MILLIS = 10;

    private final SimulatedCluster cluster =
            new SimulatedCluster(3).with("offsets.topic.num.partitions", 1).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void afterAKill(int victim) {
        assertThat(gapAfter(cluster::kill, victim)).isLessThan(300);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void afterAFreeze(int victim) {
        assertThat(gapAfter(id -> cluster.threads(id).pause(), victim)).isLessThan(1600);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void afterAMachineFallsSilent(int victim) {
        IntConsumer unplug = id -> {
            cluster.cutFromPeers(id);
            cluster.session(id).cutOff();
        };

        assertThat(gapAfter(unplug, victim)).isLessThan(1600);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void afterSigterm(int victim) {
        assertThat(gapAfter(cluster::stop, victim)).isLessThan(100);
    }

    @Test
    void whenTheNewLeaderHearsOfItsRoleLate() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3), "min.insync.replicas=2");
        cluster.threads(2).pause();
        cluster.beginStop(1);
        cluster.simulation.runFor(350);
        cluster.threads(2).resume();

        assertThat(millisUntil(now(), () -> takesAWrite(orders, 1))).isLessThan(100);
    }

    @Test
    void withFiveThousandPartitions() {
        var wide = CreateTopicsRequest.Topic.builder()
                .name("wide")
                .numPartitions(5000)
                .replicationFactor((short) 3);
        client.call(
                1,
                CreateTopicsRequest.builder()
                        .topics(List.of(wide.build()))
                        .timeoutMs(60_000)
                        .build());
        long began = now();

        cluster.kill(1);

        BooleanSupplier writable = () -> IntStream.iterate(0, index -> index < 5000, index -> index + 499)
                .allMatch(index -> takesAWrite(new TopicPartition("wide", index), 1));
        assertThat(millisUntil(began, writable)).isLessThan(300);
        assertThat(client.metadata(2).topics().get(0).partitions())
                .hasSize(5000)
                .allMatch(partition ->
                        partition.leaderId() > 1 && partition.isrNodes().size() == 2);
    }

    @Test
    void anOffsetCommitAfterItsCoordinatorIsKilled() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3));
        millisUntil(now(), () -> commits(orders, -1));
        int victim = cluster.leader(new TopicPartition("__consumer_offsets", 0));
        long began = now();

        cluster.kill(victim);

        assertThat(millisUntil(began, () -> commits(orders, victim))).isLessThan(300);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aBrokerThatRestartsAtOnceIsSoonInSync(int victim) {
        TopicPartition orders = client.create("orders", List.of(victim, 3, 3 - victim));
        client.produce(victim, orders, ALL, "before");
        long began = now();

        cluster.kill(victim);
        cluster.start(victim).awaitIsr(orders, 1, 2, 3);

        assertThat(now() - began).isLessThan(2000);
    }

    @Test
    void brokersThatAreAllKilledDoNotWaitForTheirOldSessions() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3));
        long began = now();

        List.of(1, 2, 3).forEach(cluster::kill);
        cluster.start(1, 2, 3).awaitIsr(orders, 1, 2, 3);

        assertThat(millisUntil(began, () -> takesAWrite(orders, -1))).isLessThan(4000);
    }

    /** The time until the victim's partition takes a write, and one that waits for it as a follower is answered. */
    private long gapAfter(IntConsumer fault, int victim) {
        TopicPartition led = client.create("led", List.of(victim, 3, 3 - victim));
        TopicPartition followed = client.create("followed", List.of(3, victim, 3 - victim));
        cluster.simulation.runFor(5010);
        long began = now();

        fault.accept(victim);
        CompletableFuture<String> waiting =
                cluster.newClient().startProduce(3, followed, ALL, TestBatches.of("in flight"));
        long gap = millisUntil(began, () -> waiting.isDone() && takesAWrite(led, victim));

        assertThat(waiting).isCompletedWithValue("NONE@0");
        return gap;
    }

    /** As a client would, it learns the leader from a broker. */
    private boolean takesAWrite(TopicPartition id, int avoided) {
        int leader = client.metadata(3).topics().stream()
                .filter(topic -> id.topic().equals(topic.name()))
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.partitionIndex() == id.partition())
                .findFirst()
                .orElseThrow()
                .leaderId();
        return leader > 0
                && leader != avoided
                && client.produce(leader, id, ALL, "after").startsWith("NONE");
    }

    private boolean commits(TopicPartition id, int avoided) {
        var find = FindCoordinatorRequest.builder().key("billing").build();
        int coordinator = client.call(avoided == 3 ? 2 : 3, find, 0).nodeId();
        var position = new OffsetCommitRequest.Partition(id.partition(), 1, -1, -1, "");
        var commit = OffsetCommitRequest.builder()
                .groupId("billing")
                .topics(List.of(new OffsetCommitRequest.Topic(id.topic(), Uuid.ZERO, List.of(position))))
                .build();
        return coordinator > 0
                && coordinator != avoided
                && client.call(coordinator, commit)
                                .topics()
                                .get(0)
                                .partitions()
                                .get(0)
                                .errorCode()
                        == ErrorCode.NONE;
    }

    private long millisUntil(long began, BooleanSupplier attempt) {
        while (!attempt.getAsBoolean() && now() - began < 30_000) {
            cluster.simulation.runFor(RETRY_MILLIS);
        }
        return now() - began;
    }

    private long now() {
        return cluster.simulation.monotonicMillis();
    }
}
