package io.rookery.coordinator;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedClient.fetchRequest;
import static io.rookery.simulator.SimulatedClient.only;
import static io.rookery.simulator.SimulatedClient.position;
import static io.rookery.simulator.SimulatedCluster.host;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.DescribeProducersRequest;
import io.rookery.protocol.message.DescribeProducersResponse;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.FetchRequest;
import io.rookery.protocol.message.FetchResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A partition whose leader and follower are both other brokers than the coordinator of its one transactional id. */
class TransactionalPartitionTest {
    private static final String ID = "billing";
    private static final int PRODUCE_OF_3_7 = 10;
    private static final int PRODUCE_OF_3_9 = 11;
    private static final int PRODUCE_THAT_ADDS = 12;

    private final SimulatedCluster cluster = new SimulatedCluster(6)
            .with("transaction.state.log.num.partitions", 1)
            .with("replica.selector.class", "org.apache.kafka.common.replica.RackAwareReplicaSelector")
            .start(1, 2, 3);
    private final SimulatedClient producer = cluster.newClient();
    private final SimulatedClient other = cluster.newClient();
    private int coordinator;
    private int leader;
    private int follower;
    private TopicPartition orders;
    private long producerId;

    @BeforeEach
    void startTheProducer() {
        var states = new TopicPartition("__transaction_state", 0);
        other.call(1, new FindCoordinatorRequest(ID, (byte) 1, List.of()), 3);
        cluster.runUntil(() -> cluster.leader(states) > 0);
        coordinator = cluster.leader(states);
        leader = coordinator % 3 + 1;
        follower = leader % 3 + 1;
        orders = other.create("orders", List.of(leader, follower), "min.insync.replicas=1");
        cluster.simulation.runFor(1000);
        producerId = producer.call(coordinator, new InitProducerIdRequest(ID, 600_000, -1, (short) -1))
                .producerId();
    }

    @Test
    void aWriteThatArrivesAfterItsTransactionsAbortIsRefused() {
        addPartition();
        end(false, 4);

        assertThat(write(PRODUCE_OF_3_9, 0, 0)).isEqualTo("TRANSACTION_ABORTABLE@-1");
        assertThat(write(PRODUCE_OF_3_7, 0, 0)).isEqualTo("INVALID_TXN_STATE@-1");
        assertThatNothingIsOpenBelow(1);
    }

    @Test
    void aWriteIsRefusedIfTheMarkerOvertakesItsVerification() {
        addPartition();
        write(PRODUCE_OF_3_9, 0, 0);
        end(true, 4);
        addPartition();
        cluster.network.cutOneWay(host(coordinator), host(leader));
        var verified = startWrite(PRODUCE_OF_3_9, 0, 1);
        cluster.simulation.runFor(100);
        assertThat(verified).isNotDone();

        assertThat(cluster.simulation.resultOf(startMarker(leader, 0, 0, false)))
                .isEqualTo(ErrorCode.NONE);
        cluster.heal();

        assertThat(cluster.simulation.resultOf(verified)).isEqualTo("INVALID_TXN_STATE@-1");
        assertThatNothingIsOpenBelow(3);
    }

    @Test
    void aFirstWriteAddsItsPartitionAndALateOneCannotJoinTheNextTransaction() {
        assertThat(write(PRODUCE_THAT_ADDS, 0, 0)).isEqualTo("NONE@0");
        end(false, 5);
        assertThat(write(PRODUCE_THAT_ADDS, 1, 0)).isEqualTo("NONE@2");

        assertThat(write(PRODUCE_THAT_ADDS, 0, 1)).isEqualTo("INVALID_PRODUCER_EPOCH@-1");
    }

    @Test
    void requestsBehindOneThatWaitsForTheCoordinatorKeepTheirPlaces() {
        addPartition();
        cluster.network.cut(host(coordinator), host(leader));
        var outcomes = List.of(
                startWrite(PRODUCE_OF_3_9, 0, 0),
                producer.startProduce(leader, orders, ALL, TestBatches.of("plain")),
                startWrite(PRODUCE_OF_3_9, 0, 1));
        assertThat(other.produce(leader, orders, ALL, "from another connection"))
                .isEqualTo("NONE@0");
        cluster.heal();

        assertThat(outcomes).map(cluster.simulation::resultOf).containsExactly("NONE@1", "NONE@2", "NONE@3");
    }

    @Test
    void onlyAFirstWriteNeedsTheCoordinatorAndItIsRetriableWithoutOne() {
        TopicPartition untouched = other.create("untouched", List.of(leader, follower));
        write(PRODUCE_THAT_ADDS, 0, 0);
        cluster.kill(coordinator);

        assertThat(write(PRODUCE_THAT_ADDS, 0, 1)).isEqualTo("NONE@1");
        orders = untouched;
        assertThat(write(PRODUCE_THAT_ADDS, 0, 0)).isEqualTo("NOT_ENOUGH_REPLICAS@-1");
    }

    @Test
    void aBatchOfATransactionNeedsItsId() {
        assertThat(producer.produce(leader, orders, ALL, TestBatches.transactional(producerId, 0, 0, "a=1")))
                .isEqualTo("TRANSACTIONAL_ID_AUTHORIZATION_FAILED@-1");
    }

    @Test
    void aWaitingReaderIsAnsweredOnlyOnceTheMarkerIsReplicated() {
        write(PRODUCE_THAT_ADDS, 0, 0);
        var reading = cluster.newClient()
                .send(leader, committedFrom(0).minBytes(1).maxWaitMs(60_000).build(), 12);
        cluster.network.cut(host(leader), host(follower));
        var marking = startMarker(leader, 1, 0, false);
        cluster.simulation.runFor(1000);
        assertThat(Stream.of(reading, marking)).noneMatch(CompletableFuture::isDone);

        cluster.heal();
        cluster.simulation.runFor(100);

        assertThat(marking).isCompletedWithValue(ErrorCode.NONE);
        assertThat(reading).isDone();
        assertThatItsAbortIsListed(reading.join());
    }

    @Test
    void aFollowerServesTheSameStableOffsetAndAborts() {
        write(PRODUCE_THAT_ADDS, 0, 0);
        cluster.simulation.runFor(100);
        FetchResponse open = other.fetch(follower, committedFrom(0).sessionEpoch(0));
        assertThat(only(open).highWatermark()).isEqualTo(1);
        assertThat(only(open).lastStableOffset()).isZero();
        assertThat(SimulatedClient.values(only(open))).isEmpty();

        end(false, 5);

        assertThatItsAbortIsListed(other.fetch(
                follower,
                fetchRequest()
                        .isolationLevel((byte) 1)
                        .sessionId(open.sessionId())
                        .sessionEpoch(1)));
    }

    @Test
    void aNewLeaderKnowsTheOpenTransactionAndRefusesADeposedCoordinator() {
        cluster.simulation.resultOf(startMarker(leader, 0, 5, true));
        write(PRODUCE_THAT_ADDS, 0, 0);
        assertThat(cluster.simulation.resultOf(startMarker(follower, 1, 5, true)))
                .isEqualTo(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        cluster.stop(leader);
        cluster.awaitLeader(orders, follower);
        leader = follower;

        assertThat(cluster.simulation.resultOf(startMarker(leader, 1, 4, true)))
                .isEqualTo(ErrorCode.TRANSACTION_COORDINATOR_FENCED);
        assertThat(stableOffset()).isEqualTo(1);
        assertThat(describe(orders).activeProducers())
                .containsExactly(new DescribeProducersResponse.Producer(producerId, 0, 0, TestBatches.TIMESTAMP, 5, 1));
        assertThat(describe(new TopicPartition("orders", 9)).errorCode())
                .isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
    }

    private void assertThatNothingIsOpenBelow(long offset) {
        assertThat(other.produce(leader, orders, ALL, "next")).isEqualTo("NONE@" + offset);
        assertThat(stableOffset()).isEqualTo(offset + 1);
    }

    private void assertThatItsAbortIsListed(FetchResponse response) {
        response.release();
        assertThat(only(response).lastStableOffset()).isEqualTo(2);
        assertThat(only(response).abortedTransactions())
                .containsExactly(new FetchResponse.AbortedTransaction(producerId, 0));
    }

    private void addPartition() {
        var request = new AddPartitionsToTxnRequest(
                List.of(),
                ID,
                producerId,
                (short) 0,
                List.of(new AddPartitionsToTxnRequest.Topic(orders.topic(), List.of(0))));
        var answer = producer.call(coordinator, request, 3)
                .resultsByTopicV3AndBelow()
                .get(0);
        assertThat(answer.resultsByPartition().get(0).partitionErrorCode()).isEqualTo(ErrorCode.NONE);
    }

    /** Ends the transaction of epoch 0, and lets its marker spread. */
    private void end(boolean commits, int version) {
        var request = new EndTxnRequest(ID, producerId, (short) 0, commits);
        assertThat(producer.call(coordinator, request, version).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(100);
    }

    private String write(int version, int epoch, int sequence) {
        return cluster.simulation.resultOf(startWrite(version, epoch, sequence));
    }

    private CompletableFuture<String> startWrite(int version, int epoch, int sequence) {
        ByteBuf batch = TestBatches.transactional(producerId, epoch, sequence, "key=value");
        var request =
                SimulatedClient.produceRequest(orders, ALL, batch).toBuilder().transactionalId(ID);
        return producer.send(leader, request.build(), version)
                .thenApply(SimulatedClient::only)
                .thenApply(answer -> answer.errorCode() + "@" + answer.baseOffset());
    }

    private CompletableFuture<ErrorCode> startMarker(int broker, int epoch, int coordinatorEpoch, boolean commits) {
        var topics = List.of(new WriteTxnMarkersRequest.Topic(orders.topic(), List.of(0)));
        var marker = new WriteTxnMarkersRequest.Marker(
                producerId, (short) epoch, commits, topics, coordinatorEpoch, (byte) 0);
        return other.send(broker, new WriteTxnMarkersRequest(List.of(marker)), 1)
                .thenApply(response -> response.markers()
                        .get(0)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .errorCode());
    }

    private FetchRequest.Builder committedFrom(long offset) {
        return fetchRequest(position(orders, offset)).isolationLevel((byte) 1);
    }

    private long stableOffset() {
        var latest = ListOffsetsRequest.Partition.builder().timestamp(-1).build();
        var request = new ListOffsetsRequest(
                -1, (byte) 1, List.of(new ListOffsetsRequest.Topic(orders.topic(), List.of(latest))), 0);
        return other.call(leader, request).topics().get(0).partitions().get(0).offset();
    }

    private DescribeProducersResponse.Partition describe(TopicPartition id) {
        var topic = new DescribeProducersRequest.Topic(id.topic(), List.of(id.partition()));
        return other.call(leader, new DescribeProducersRequest(List.of(topic)))
                .topics()
                .get(0)
                .partitions()
                .get(0);
    }
}
