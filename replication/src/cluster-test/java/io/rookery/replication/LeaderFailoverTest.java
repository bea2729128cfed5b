package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaderFailoverTest {
    private final SimulatedCluster cluster = new SimulatedCluster(7).start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();

    @ParameterizedTest(name = "broker {0} leads, and broker 1 is the controller")
    @ValueSource(ints = {1, 2})
    void aReplicatedRecordSurvivesItsLeader(int leader) {
        int other = 3 - leader;
        TopicPartition orders = client.create("orders", List.of(leader, 3, other));
        assertThat(client.produce(leader, orders, ALL, "before")).isEqualTo("NONE@0");
        assertThat(cluster.running())
                .allSatisfy(broker -> assertThat(cluster.logOn(broker, orders)).containsExactly("before"));

        cluster.kill(leader);
        cluster.awaitLeader(orders, 3);
        assertThat(client.produce(3, orders, ALL, "after")).isEqualTo("NONE@1");
        assertThat(client.read(3, orders)).containsExactly("before", "after");

        cluster.start(leader).awaitIsr(orders, 1, 2, 3);
        assertThat(cluster.bytesOn(leader, orders)).isEqualTo(cluster.bytesOn(3, orders));
    }

    @Test
    void aReturningLeaderDropsWhatOnlyItHadAndNeverAcknowledgesIt() {
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        client.produce(2, orders, ALL, "kept");
        cluster.cutFromPeers(2);
        cluster.session(2).cutOff();
        var doomed = client.startProduce(2, orders, ALL, TestBatches.of("never replicated"));
        cluster.awaitLeader(orders, 3);
        assertThat(client.produce(3, orders, ALL, "after failover")).isEqualTo("NONE@1");

        cluster.heal();
        cluster.awaitIsr(orders, 1, 2, 3);

        assertThat(doomed.getNow("waiting")).startsWith("NOT_LEADER_OR_FOLLOWER");
        assertThat(cluster.logOn(2, orders)).containsExactly("kept", "after failover");
    }

    @Test
    void aRestartedFollowerKeepsWhatItHoldsAboveItsHighWatermark() {
        TopicPartition orders = client.create("orders", List.of(2, 3), "min.insync.replicas=1");
        client.produce(2, orders, ALL, "acknowledged");
        // The follower has the record, but has not been told that it is committed.
        cluster.kill(3);
        cluster.kill(2);

        cluster.start(3).runUntil(() -> cluster.leader(orders) != 2);
        cluster.start(2).awaitIsr(orders, 2, 3);

        assertThat(client.read(cluster.leader(orders), orders)).containsExactly("acknowledged");
        assertThat(cluster.logOn(3, orders)).containsExactly("acknowledged");
    }

    @Test
    void logsThatForkedOverSeveralEpochsAreCutUntilTheyAgree() {
        TopicPartition orders =
                client.create("orders", List.of(2, 3), "min.insync.replicas=1", "unclean.leader.election.enable=true");
        client.produce(2, orders, ALL, "common");
        cluster.stop(3);
        for (int round = 0; round < 4; round++) {
            int alone = 2 + round % 2;
            cluster.awaitLeader(orders, alone);
            client.produce(alone, orders, 1, "round " + round);
            cluster.stop(alone);
            cluster.start(5 - alone);
        }
        cluster.awaitLeader(orders, 2);

        cluster.start(3).awaitIsr(orders, 2, 3);

        assertThat(cluster.logOn(3, orders)).containsExactly("common", "round 0", "round 2");
    }

    @Test
    void aResentBatchIsRecognisedByTheNextLeader() {
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        long producer = client.call(
                        2,
                        InitProducerIdRequest.builder()
                                .producerEpoch((short) -1)
                                .build())
                .producerId();
        client.produce(2, orders, ALL, TestBatches.idempotent(producer, 0, 0, "first"));
        client.produce(2, orders, ALL, TestBatches.idempotent(producer, 0, 1, "second"));

        cluster.kill(2);
        cluster.awaitLeader(orders, 3);

        assertThat(client.produce(3, orders, ALL, TestBatches.idempotent(producer, 0, 0, "first")))
                .isEqualTo("NONE@0");
        assertThat(client.read(3, orders)).containsExactly("first", "second");
    }

    @Test
    void aNewLeaderGivesNoLatestOffsetUntilItKnowsWhatIsCommitted() {
        TopicPartition orders = client.create("orders", List.of(2, 1, 3));
        client.produce(2, orders, ALL, "committed");
        cluster.kill(2);
        cluster.network.cutOneWay(SimulatedCluster.host(3), SimulatedCluster.host(1));
        cluster.awaitLeader(orders, 1);

        assertThat(client.listOffset(1, orders, -1).errorCode()).isEqualTo(ErrorCode.OFFSET_NOT_AVAILABLE);

        cluster.heal();
        cluster.simulation.runFor(2000);
        assertThat(client.listOffset(1, orders, -1).offset()).isEqualTo(1);
    }

    @Test
    void belowTheMinimumWritesFailAndReadersSeeNothingNew() {
        TopicPartition orders = client.create("orders", List.of(1, 2));
        client.produce(1, orders, ALL, "on both");
        cluster.kill(2);

        assertThat(client.produce(1, orders, ALL, "caught by the shrink"))
                .startsWith("NOT_ENOUGH_REPLICAS_AFTER_APPEND");
        assertThat(client.produce(1, orders, ALL, "refused")).isEqualTo("NOT_ENOUGH_REPLICAS@-1");
        assertThat(client.produce(1, orders, 1, "on the leader alone")).isEqualTo("NONE@2");
        assertThat(client.read(1, orders)).containsExactly("on both");

        cluster.start(2).awaitIsr(orders, 1, 2);
        assertThat(client.read(1, orders)).containsExactly("on both", "caught by the shrink", "on the leader alone");
    }

    @Test
    void aFollowerThatCannotReachItsLeaderLeavesTheIsrAndComesBack() {
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        cluster.network.cut(SimulatedCluster.host(2), SimulatedCluster.host(3));

        assertThat(client.produce(2, orders, ALL, "slow")).isEqualTo("NONE@0");
        assertThat(cluster.isr(orders)).containsExactlyInAnyOrder(1, 2);

        cluster.heal();
        cluster.awaitIsr(orders, 1, 2, 3);
        assertThat(cluster.logOn(3, orders)).containsExactly("slow");
    }

    @Test
    void aLeaderThatCannotReachTheControllerCannotShrinkItsIsr() {
        cluster.stop(2);
        cluster.with(2, "rookery.handover.enable", false).start(2);
        TopicPartition orders = client.create("orders", List.of(2, 3), "min.insync.replicas=1");
        cluster.cutFromPeers(2);

        assertThat(client.produce(2, orders, ALL, "alone")).startsWith("REQUEST_TIMED_OUT");
        assertThat(client.read(2, orders)).isEmpty();
    }

    @Test
    void aControlledShutdownMovesTheLeaderAtOnce() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3));
        long began = cluster.simulation.monotonicMillis();

        cluster.stop(1);

        assertThat(client.produce(2, orders, ALL, "no gap")).isEqualTo("NONE@0");
        assertThat(cluster.simulation.monotonicMillis() - began).isLessThan(200);
    }

    @Test
    void aBrokerWhoseSessionExpiresRejoinsWithoutARestart() {
        TopicPartition orders = client.create("orders", List.of(1, 2, 3));
        client.produce(1, orders, ALL, "before");

        cluster.session(1).expireSession();
        cluster.awaitLeader(orders, 2);
        cluster.awaitIsr(orders, 1, 2, 3);

        assertThat(client.produce(2, orders, ALL, "after")).isEqualTo("NONE@1");
        assertThat(cluster.logOn(1, orders)).containsExactly("before", "after");
    }

    @Test
    void aRestartedBrokerThatLosesZooKeeperDoesNotTakeItsOldSessionForARival() {
        cluster.kill(2);
        var restarted = cluster.launch(2);
        cluster.simulation.runFor(1000);
        cluster.session(2).cutOff();
        cluster.simulation.runFor(60_000);

        cluster.heal();

        assertThat(cluster.simulation.resultOf(restarted).id()).isEqualTo(2);
    }

    @Test
    void aLogLeftByADeletedTopicIsNotServedUnderItsName() {
        TopicPartition orders = client.create("orders", List.of(2), "min.insync.replicas=1");
        client.produce(2, orders, ALL, "of the old topic");
        cluster.stop(2);
        cluster.stop(3);
        cluster.stop(1);
        cluster.zooKeeper.delete("/brokers/topics/orders");
        cluster.start(1, 2, 3);

        client.create("orders", List.of(2), "min.insync.replicas=1");

        assertThat(client.read(2, orders)).isEmpty();
    }

    @Test
    void aBrokerWhoseOnlyDirectoryFailsHalts() {
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        cluster.disk(2).failWhen((operation, path) -> operation == MemoryDisk.Operation.WRITE);

        assertThat(client.produce(2, orders, ALL, "lost")).isEqualTo("KAFKA_STORAGE_ERROR@-1");

        assertThat(cluster.simulation.resultOf(cluster.broker(2).halted())).contains("/data");
    }
}
