package io.rookery.broker.produce;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.only;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.runtime.Stages;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When broker 2, which leads at first, acknowledges acks=1. */
class DeposedLeaderTest {
    private static final String NOT_LEADER = "NOT_LEADER_OR_FOLLOWER";

    private final SimulatedCluster cluster = new SimulatedCluster(7).with("auto.leader.rebalance.enable", false);
    private final SimulatedClient client = cluster.newClient();
    private TopicPartition orders;

    @ParameterizedTest(name = "with fast failover: {0}")
    @ValueSource(booleans = {true, false})
    void aLeaderThatWakesToWritesAcknowledgesNoneOfThem(boolean evictable) {
        cluster.with("rookery.failover.enable", evictable);
        start();
        cluster.threads(2).pause();
        cluster.session(2).cutOff();
        var writes = IntStream.range(0, 20).mapToObj(number -> write("v")).toList();
        cluster.awaitLeader(orders, 3);

        cluster.threads(2).resume();
        cluster.runUntil(() -> cluster.logOn(2, orders).size() > 1);
        cluster.heal();

        assertThat(cluster.simulation.resultOf(Stages.all(writes))).allMatch(outcome -> outcome.startsWith(NOT_LEADER));
    }

    @Test
    void aWriteThatWasAppendedBeforeThePauseIsCheckedAfterIt() {
        start("flush.messages=1");
        cluster.cutFromPeers(2);
        var outcome = write("appended, and not yet flushed");
        cluster.runUntil(() -> cluster.logOn(2, orders).size() == 2);
        cluster.threads(2).pause();
        cluster.awaitLeader(orders, 3);

        cluster.threads(2).resume();

        assertThat(cluster.simulation.resultOf(outcome)).startsWith(NOT_LEADER);
    }

    @ParameterizedTest(name = "with fast failover: {0}")
    @ValueSource(booleans = {true, false})
    void aLeaderThatOnlyClientsReachStopsAcknowledgingBeforeItIsReplaced(boolean evictable) {
        cluster.with("rookery.failover.enable", evictable);
        start();
        cluster.cutFromPeers(2);
        cluster.session(2).cutOff();

        cluster.simulation.runFor(500);
        var outcome = write("in vain");
        assertThat(cluster.leader(orders)).isEqualTo(2);
        cluster.simulation.runFor(MemoryZooKeeper.SESSION_TIMEOUT_MILLIS);

        assertThat(cluster.leader(orders)).isEqualTo(3);
        assertThat(outcome).isNotDone();
        cluster.heal();
        assertThat(cluster.simulation.resultOf(outcome)).startsWith(NOT_LEADER);
    }

    @Test
    void anAccuserWithLessPatienceStillGivesTheLeaderItsNotice() {
        cluster.with("rookery.failover.silence.ms", 300)
                .with(2, "rookery.failover.silence.ms", 6000)
                .with(2, "rookery.failover.refusal.ms", 3000);
        start();
        cluster.cutFromPeers(2);
        cluster.session(2).cutOff();

        cluster.runUntil(() -> cluster.leader(orders) == 3);
        var outcome = write("in vain");
        cluster.simulation.runFor(1000);

        assertThat(outcome).isNotDone();
    }

    @Test
    void aLeaderServesThroughAZooKeeperOutage() {
        start();
        cluster.running().forEach(id -> cluster.session(id).suspend());
        cluster.simulation.runFor(60_000);

        assertThat(client.produce(2, orders, 1, "meanwhile")).isEqualTo("NONE@1");
        assertThat(cluster.logOn(3, orders)).contains("meanwhile");
    }

    @Test
    void aLeaderThatZooKeeperVouchesForNeedsNoFollowers() {
        start();
        cluster.stop(3);
        cluster.cutFromPeers(2);
        cluster.simulation.runFor(5000);
        long before = cluster.simulation.monotonicMillis();

        ProduceRequest model = SimulatedClient.produceRequest(orders, 1, TestBatches.of("without a time-out"));
        var answer = only(client.call(2, new ProduceRequest(null, model.acks(), 0, model.topicData())));

        assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
        assertThat(cluster.simulation.monotonicMillis() - before).isLessThan(100);
    }

    @Test
    void norDoesItNeedTheMinimumIsr() {
        start("min.insync.replicas=3");
        cluster.stop(3);
        cluster.awaitIsr(orders, 1, 2);
        cluster.simulation.runFor(5000);

        assertThat(client.produce(2, orders, ALL, "refused")).startsWith("NOT_ENOUGH_REPLICAS");
        assertThat(client.produce(2, orders, 1, "taken")).isEqualTo("NONE@1");
    }

    @Test
    void aLeaderThatRegistersAgainAcknowledgesAgain() {
        cluster.start(1, 2, 3);
        orders = client.create("orders", List.of(2, 3));
        cluster.stop(3);
        cluster.session(2).expireSession();
        cluster.simulation.runFor(1000);

        assertThat(client.produce(2, orders, 1, "again")).isEqualTo("NONE@0");
    }

    @Test
    void aSteadyWriterCostsZooKeeperNoWrites() {
        start();
        // Meanwhile, the broker notes in ZooKeeper that it has seen the new topic.
        writeSteadily();
        List<Object> writes = new ArrayList<>();
        cluster.session(2).beforeWrite(writes::add);

        writeSteadily();

        assertThat(writes).isEmpty();
    }

    private void writeSteadily() {
        for (int round = 0; round < 100; round++) {
            assertThat(client.produce(2, orders, 1, "steady")).startsWith("NONE");
            cluster.simulation.runFor(50);
        }
    }

    private void start(String... configs) {
        cluster.start(1, 2, 3);
        orders = client.create("orders", List.of(2, 3, 1), configs);
        assertThat(client.produce(2, orders, 1, "first")).isEqualTo("NONE@0");
        cluster.simulation.runFor(10);
    }

    private CompletableFuture<String> write(String value) {
        return client.startProduce(2, orders, 1, TestBatches.of(value));
    }
}
