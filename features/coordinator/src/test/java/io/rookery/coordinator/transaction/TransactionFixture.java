package io.rookery.coordinator.transaction;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.coordinator.FakeLog;
import io.rookery.coordinator.FakeTopics;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.shard.CoordinatorWriter;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import io.rookery.protocol.message.DescribeTransactionsRequest;
import io.rookery.protocol.message.DescribeTransactionsResponse;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.protocol.records.Marker;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A coordinator that leads a one-partition transaction topic, and a producer's requests to it. */
final class TransactionFixture {
    static final String ID = "till";
    static final int TIMEOUT_MILLIS = 10_000;
    static final int ID_EXPIRY_MILLIS = 600_000;
    static final int VERSION_1 = 4;
    static final int VERSION_2 = 5;

    /** Markers that wait to be acknowledged. */
    record Sent(Marker marker, boolean raisesEpoch, List<TopicPartition> partitions, CompletableFuture<Void> done) {}

    /** An answer that may name a producer. */
    record Answer(ErrorCode error, ProducerIdAndEpoch producer) {}

    final Simulation simulation = new Simulation(1);
    final FakeLog log = new FakeLog();
    final List<Sent> sent = new ArrayList<>();
    TransactionCoordinator coordinator;
    long maxBytes = Long.MAX_VALUE;
    int idExpiryMillis = ID_EXPIRY_MILLIS;
    int leaderEpoch;
    private long nextProducerId = 100;

    TransactionFixture() {
        failOver();
    }

    static <T> T now(CompletableFuture<T> answer) {
        assertThat(answer).isDone();
        return answer.join();
    }

    static ProducerIdAndEpoch producer(long id, int epoch) {
        return new ProducerIdAndEpoch(id, (short) epoch);
    }

    void failOver() {
        if (coordinator != null) {
            coordinator.close();
        }
        coordinator = new TransactionCoordinator(
                TransactionConfig.builder()
                        .maxTimeoutMillis(60_000)
                        .timeoutCheckMillis(1000)
                        .idExpiryMillis(idExpiryMillis)
                        .idExpiryCheckMillis(60_000)
                        .loadChunkBytes(4096)
                        .maxBytes(maxBytes)
                        .build(),
                partition -> log,
                (marker, raisesEpoch, partitions) -> {
                    sent.add(new Sent(marker, raisesEpoch, List.copyOf(partitions), new CompletableFuture<>()));
                    return last().done();
                },
                () -> completedFuture(nextProducerId++),
                () -> true,
                new Environment(simulation, simulation.newScheduler(), simulation.random()));
        coordinator.topicsChanged(FakeTopics.NONE
                .with(new TopicMetadata("__transaction_state", Uuid.ZERO, 1))
                .with(new TopicMetadata("__consumer_offsets", Uuid.ZERO, 1))
                .with(new TopicMetadata("orders", Uuid.ZERO, 4)));
        coordinator.roles().elected(0, ++leaderEpoch);
        simulation.runReady();
    }

    /** A new coordinator finds the id held by this producer. */
    void loadWith(ProducerIdAndEpoch producer) {
        loadWith(TransactionState.empty(producer, ProducerIdAndEpoch.NONE, TIMEOUT_MILLIS, simulation.wallMillis()));
    }

    void loadWith(TransactionState state) {
        new CoordinatorWriter(log, 0, Compression.of(Codec.NONE), simulation, Runnable::run)
                .write(List.of(new TransactionRecord(ID, state)), outcome -> {});
        failOver();
    }

    Sent last() {
        return sent.get(sent.size() - 1);
    }

    void acknowledgeMarkers() {
        last().done().complete(null);
    }

    ProducerIdAndEpoch start() {
        return now(init(ProducerIdAndEpoch.NONE)).producer();
    }

    CompletableFuture<Answer> init(ProducerIdAndEpoch known) {
        return init(known, TIMEOUT_MILLIS, 5);
    }

    CompletableFuture<Answer> init(ProducerIdAndEpoch known, int timeoutMillis, int version) {
        return coordinator
                .initProducerId(version, new InitProducerIdRequest(ID, timeoutMillis, known.id(), known.epoch()))
                .thenApply(response ->
                        new Answer(response.errorCode(), producer(response.producerId(), response.producerEpoch())))
                .toCompletableFuture();
    }

    /** As a client of version 1 adds them. */
    CompletableFuture<List<ErrorCode>> add(ProducerIdAndEpoch producer, Integer... partitions) {
        return add(producer, orders(partitions));
    }

    CompletableFuture<List<ErrorCode>> add(ProducerIdAndEpoch producer, List<AddPartitionsToTxnRequest.Topic> topics) {
        var request = new AddPartitionsToTxnRequest(List.of(), ID, producer.id(), producer.epoch(), topics);
        return coordinator
                .addPartitions(3, request)
                .thenApply(response -> codes(response.resultsByTopicV3AndBelow()))
                .toCompletableFuture();
    }

    /** As the leader of the partition asks. */
    CompletableFuture<ErrorCode> ask(ProducerIdAndEpoch producer, boolean verifyOnly, int partition) {
        var asked = new AddPartitionsToTxnRequest.Transaction(
                ID, producer.id(), producer.epoch(), verifyOnly, orders(partition));
        return coordinator
                .addPartitions(
                        5,
                        AddPartitionsToTxnRequest.builder()
                                .transactions(List.of(asked))
                                .build())
                .thenApply(
                        response -> codes(response.resultsByTransaction().get(0).topicResults())
                                .get(0))
                .toCompletableFuture();
    }

    CompletableFuture<Answer> end(ProducerIdAndEpoch producer, boolean commit, int version) {
        return coordinator
                .endTxn(version, new EndTxnRequest(ID, producer.id(), producer.epoch(), commit))
                .thenApply(response ->
                        new Answer(response.errorCode(), producer(response.producerId(), response.producerEpoch())))
                .toCompletableFuture();
    }

    DescribeTransactionsResponse.State describe() {
        return now(coordinator
                        .describe(new DescribeTransactionsRequest(List.of(ID)))
                        .toCompletableFuture())
                .transactionStates()
                .get(0);
    }

    String status() {
        return describe().transactionState();
    }

    private static List<AddPartitionsToTxnRequest.Topic> orders(Integer... partitions) {
        return List.of(new AddPartitionsToTxnRequest.Topic("orders", List.of(partitions)));
    }

    private static List<ErrorCode> codes(List<AddPartitionsToTxnResponse.Topic> topics) {
        return topics.stream()
                .flatMap(topic -> topic.resultsByPartition().stream())
                .map(AddPartitionsToTxnResponse.Partition::partitionErrorCode)
                .toList();
    }
}
