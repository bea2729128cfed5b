package io.rookery.coordinator;

import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddOffsetsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import io.rookery.protocol.message.ApiVersionsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DescribeTransactionsRequest;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.EndTxnResponse;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.ProduceResponse;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A decided transaction reaches its partitions, whatever happens to its coordinator or to them. */
class MarkerDeliveryTest {
    private static final String ID = "till";
    private static final TopicPartition STATE = new TopicPartition("__transaction_state", 0);
    private static final int LEADER = 4;

    private final SimulatedCluster cluster = new SimulatedCluster(1)
            .with("transaction.state.log.num.partitions", 1)
            .start(1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final int coordinator = findCoordinator();
    private final TopicPartition sales = createOnOtherBrokers();
    private final long producerId = client.call(coordinator, new InitProducerIdRequest(ID, 600_000, -1, (short) -1))
            .producerId();

    @Test
    void transactionsFollowEachOtherWithoutARefusalOrAPause() {
        long startMillis = cluster.simulation.wallMillis();
        for (int epoch = 0; epoch < 20; epoch++) {
            assertThat(write(epoch).errorCode()).isEqualTo(ErrorCode.NONE);
            assertThat(commit(epoch).producerEpoch()).isEqualTo((short) (epoch + 1));
        }

        assertThat(cluster.simulation.wallMillis())
                .as("simulated time, which passes only for timers")
                .isEqualTo(startMillis);
    }

    /** Flink's committer keeps one connection for good, while its writer opens one for each transaction. */
    @Test
    void aCommitMayComeOnAnOlderConnectionThanItsTransactionBeganOn() {
        var partitions = List.of(new AddPartitionsToTxnRequest.Topic(sales.topic(), List.of(0)));
        cluster.newClient()
                .call(coordinator, new AddPartitionsToTxnRequest(List.of(), ID, producerId, (short) 0, partitions), 3);
        assertThat(write(0).errorCode()).isEqualTo(ErrorCode.NONE);

        EndTxnResponse answer = client.call(coordinator, new EndTxnRequest(ID, producerId, (short) 0, true), 3);

        assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
        awaitCommitted(coordinator, LEADER);
    }

    @Test
    void aTransactionMayBeTheFirstInItsClusterToCommitOffsets() {
        var request = new AddOffsetsToTxnRequest(ID, producerId, (short) 0, "billing");
        client.call(coordinator, request);
        cluster.simulation.runFor(1000);

        assertThat(client.call(coordinator, request).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aMarkerThatANewerCoordinatorHasFencedIsNotSentAgain() {
        var partitions = List.of(new WriteTxnMarkersRequest.Topic(sales.topic(), List.of(0)));
        var newer = new WriteTxnMarkersRequest.Marker(producerId, (short) 0, false, partitions, 9, (byte) 0);
        client.call(LEADER, new WriteTxnMarkersRequest(List.of(newer)), 1);
        write(0);
        commit(0);
        cluster.simulation.runFor(100);

        // Were it sent again, it would be refused for its producer epoch now, and count as delivered.
        client.call(
                LEADER,
                new WriteTxnMarkersRequest(
                        List.of(newer.toBuilder().producerEpoch((short) 5).build())),
                1);
        cluster.simulation.runFor(5000);

        assertThat(status(coordinator)).isEqualTo("PrepareCommit");
    }

    @Test
    void theNextCoordinatorFinishesACommitWhoseMarkersNeverLeft() {
        commitWithMarkersCutOff();

        cluster.kill(coordinator);

        cluster.runUntil(() -> cluster.leader(STATE) != coordinator);
        awaitCommitted(cluster.leader(STATE), LEADER);
    }

    @Test
    void aMarkerFollowsItsPartitionToTheNextLeader() {
        commitWithMarkersCutOff();

        cluster.kill(LEADER);

        cluster.awaitLeader(sales, 5);
        awaitCommitted(coordinator, 5);
    }

    @Test
    void aCoordinatorThatWasCutOffLeavesTheNextTransactionOpenWhenItReturns() {
        commitWithMarkersCutOff();
        cluster.cutFromPeers(coordinator);
        cluster.session(coordinator).cutOff();
        cluster.runUntil(() -> cluster.leader(STATE) != coordinator);
        awaitCommitted(cluster.leader(STATE), LEADER);
        long next = write(1).baseOffset();

        cluster.heal();
        cluster.simulation.runFor(60_000);

        assertThat(next).isPositive().isEqualTo(stableOffset(LEADER));
    }

    @Test
    void aDeletedTopicDoesNotKeepATransactionFromEnding() {
        commitWithMarkersCutOff();

        client.send(
                client.controller(),
                DeleteTopicsRequest.builder().topicNames(List.of("sales")).build(),
                5);

        cluster.simulation.runFor(60_000);
        assertThat(status(coordinator)).isEqualTo("CompleteCommit");
    }

    @Test
    void aTopicThatHasLostItsZnodeGetsItsMarkerWhenItIsBack() {
        write(0);
        String layout = cluster.zooKeeper.text("/brokers/topics/sales").orElseThrow();
        cluster.zooKeeper.delete("/brokers/topics/sales");
        cluster.simulation.runFor(100);

        assertThat(commit(0).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(60_000);
        assertThat(status(coordinator)).isEqualTo("PrepareCommit");
        cluster.zooKeeper.put("/brokers/topics/sales", layout);

        cluster.simulation.runFor(10_000);
        assertThat(status(coordinator)).isEqualTo("CompleteCommit");
        assertThat(stableOffset(cluster.leader(sales))).isEqualTo(2);
    }

    @Test
    void aWriteAfterTheTimeOutHearsTheAgeAndTheLimitFromAnotherBrokersCoordinator() {
        write(0);
        cluster.simulation.runFor(615_000);

        ProduceResponse.Partition refusal = write(0);

        assertThat(refusal.errorCode()).isEqualTo(ErrorCode.INVALID_PRODUCER_EPOCH);
        assertThat(refusal.errorMessage()).containsPattern("till.* after 6\\d{5} ms, and its limit is 600000 ms");
        assertThat(stableOffset(LEADER)).isEqualTo(2);
    }

    @Test
    void version2IsAdvertisedOnlyWhileTheSwitchIsOn() {
        assertThat(versions().finalizedFeatures())
                .containsExactly(
                        new ApiVersionsResponse.FinalizedFeature("group.version", (short) 1, (short) 1),
                        new ApiVersionsResponse.FinalizedFeature("share.version", (short) 2, (short) 2),
                        new ApiVersionsResponse.FinalizedFeature("transaction.version", (short) 2, (short) 2));

        Registry registry = cluster.session(1);
        Optional<Znode> node = cluster.simulation.resultOf(registry.read(ZnodePaths.FEATURE_SWITCH));
        String off = "{\"version\":1,\"enabled\":false,\"epoch\":7}";
        cluster.simulation.resultOf(registry.write(List.of(ZnodeOperation.put(ZnodePaths.FEATURE_SWITCH, off, node))));
        cluster.simulation.runFor(100);

        assertThat(versions().finalizedFeatures()).isEmpty();
        assertThat(versions().finalizedFeaturesEpoch()).isEqualTo(7);
        assertThat(versions().apiKeys())
                .contains(new ApiVersionsResponse.ApiRange(Api.END_TXN.key(), (short) 0, (short) 4));
    }

    private int findCoordinator() {
        client.call(
                1, FindCoordinatorRequest.builder().keyType((byte) 1).key(ID).build(), 3);
        cluster.awaitIsr(STATE, 1, 2, 3);
        return cluster.leader(STATE);
    }

    private TopicPartition createOnOtherBrokers() {
        cluster.start(LEADER, 5);
        TopicPartition created = client.create("sales", List.of(LEADER, 5), "min.insync.replicas=1");
        cluster.awaitLeader(created, LEADER);
        return created;
    }

    private void commitWithMarkersCutOff() {
        assertThat(write(0).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.network.cut(SimulatedCluster.host(coordinator), SimulatedCluster.host(LEADER));
        assertThat(commit(0).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(50);
        assertThat(status(coordinator)).isEqualTo("PrepareCommit");
        assertThat(stableOffset(LEADER)).isZero();
    }

    private void awaitCommitted(int coordinatorNow, int leaderNow) {
        cluster.simulation.runFor(1000);
        assertThat(status(coordinatorNow)).isEqualTo("CompleteCommit");
        FetchResponse.Partition answer =
                only(client.fetch(leaderNow, fetchRequest(position(sales, 0)).isolationLevel((byte) 1)));
        answer.release();
        assertThat(answer.lastStableOffset()).isGreaterThan(1);
        assertThat(answer.abortedTransactions()).isNullOrEmpty();
    }

    private ProduceResponse.Partition write(int epoch) {
        ProduceRequest request = SimulatedClient.produceRequest(
                sales, SimulatedClient.ALL, TestBatches.transactional(producerId, epoch, 0, "item=one"));
        return only(client.call(LEADER, request.toBuilder().transactionalId(ID).build()));
    }

    private EndTxnResponse commit(int epoch) {
        return client.call(coordinator, new EndTxnRequest(ID, producerId, (short) epoch, true));
    }

    private String status(int broker) {
        return client.call(broker, new DescribeTransactionsRequest(List.of(ID)))
                .transactionStates()
                .get(0)
                .transactionState();
    }

    private long stableOffset(int broker) {
        FetchResponse.Partition answer = only(client.fetch(broker, fetchRequest(position(sales, 0))));
        answer.release();
        return answer.lastStableOffset();
    }

    private ApiVersionsResponse versions() {
        return client.call(
                1,
                ApiVersionsRequest.builder()
                        .clientSoftwareName("test")
                        .clientSoftwareVersion("1")
                        .build());
    }
}
