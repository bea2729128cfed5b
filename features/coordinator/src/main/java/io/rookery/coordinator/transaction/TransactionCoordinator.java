package io.rookery.coordinator.transaction;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.coordinator.LeadershipListener;
import io.rookery.api.coordinator.PartitionLog;
import io.rookery.coordinator.ProducerIdAndEpoch;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.shard.Shards;
import io.rookery.coordinator.shard.StateTopic;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AddOffsetsToTxnRequest;
import io.rookery.protocol.message.AddOffsetsToTxnResponse;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import io.rookery.protocol.message.DescribeTransactionsRequest;
import io.rookery.protocol.message.DescribeTransactionsResponse;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.EndTxnResponse;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import io.rookery.protocol.message.ListTransactionsRequest;
import io.rookery.protocol.message.ListTransactionsResponse;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.Compression;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Coordinates the transactional ids whose partition of the transaction topic this broker leads. Any thread may call any
 * method, and none waits. A refusal is a response with Kafka's error code.
 */
public final class TransactionCoordinator implements AutoCloseable {
    static final String TOPIC = "__transaction_state";
    static final String OFFSETS_TOPIC = "__consumer_offsets";
    private static final int FIRST_INIT_WITH_FENCED = 4;
    private static final int FIRST_WITH_FENCED = 2;
    private static final int FIRST_END_WITH_EPOCH = 5;

    private final TransactionContext context;
    private final BooleanSupplier version2IsOn;
    private final Shards<TransactionShard> shards;
    private volatile TopicsImage topics = TopicsImage.empty();

    /** Each producer id that is supplied must be one that was never used. */
    public TransactionCoordinator(
            TransactionConfig config,
            IntFunction<PartitionLog> logs,
            MarkerSender markers,
            Supplier<CompletionStage<Long>> producerIds,
            BooleanSupplier version2IsOn,
            Environment environment) {
        var common = new TransactionContext(
                config,
                environment.clock(),
                new TransactionMemory(config.maxBytes(), environment.clock()),
                markers,
                producerIds);
        context = common;
        this.version2IsOn = version2IsOn;
        shards = new Shards<>(
                new StateTopic<Map<String, TransactionState>, TransactionShard>(
                        TOPIC,
                        config.loadChunkBytes(),
                        Compression.of(Codec.NONE),
                        TransactionReplay::new,
                        (term, loaded) -> TransactionShard.resume(term, common, loaded)),
                logs,
                environment);
    }

    public LeadershipListener roles() {
        return shards;
    }

    /** No id is served until a view has the transaction topic. */
    public void topicsChanged(TopicsImage view) {
        topics = view;
        shards.countPartitions(view);
    }

    /** Answers every waiting request with NOT_COORDINATOR, and sends no more markers. */
    @Override
    public void close() {
        shards.close();
    }

    /** For a request that has a transactional id. */
    public CompletionStage<InitProducerIdResponse> initProducerId(int version, InitProducerIdRequest request) {
        int timeoutMillis = request.transactionTimeoutMs();
        var init = new TransactionCommand.Init(
                new ProducerIdAndEpoch(request.producerId(), request.producerEpoch()), timeoutMillis);
        CompletionStage<TransactionResult> decided =
                timeoutMillis <= 0 || timeoutMillis > context.config().maxTimeoutMillis()
                        ? refused(ErrorCode.INVALID_TRANSACTION_TIMEOUT)
                        : submit(requireNonNull(request.transactionalId()), init);
        return decided.thenApply(outcome -> new InitProducerIdResponse(
                0,
                outcome.errorFor(version, FIRST_INIT_WITH_FENCED),
                outcome.producer().id(),
                outcome.producer().epoch()));
    }

    public CompletionStage<AddPartitionsToTxnResponse> addPartitions(int version, AddPartitionsToTxnRequest request) {
        return Stages.all(PartitionAddition.of(request, version, topics).stream()
                        .map(this::add)
                        .toList())
                .thenApply(parts -> PartitionAddition.response(parts, version));
    }

    public CompletionStage<AddOffsetsToTxnResponse> addOffsets(int version, AddOffsetsToTxnRequest request) {
        return topics.named(OFFSETS_TOPIC)
                .map(offsets -> new TopicPartition(
                        OFFSETS_TOPIC, CoordinatorTopic.partitionOf(request.groupId(), offsets.partitionCount())))
                .map(partition -> submit(
                        request.transactionalId(),
                        new TransactionCommand.Add(
                                new ProducerIdAndEpoch(request.producerId(), request.producerEpoch()),
                                List.of(partition),
                                false)))
                .orElseGet(() -> refused(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS))
                .thenApply(outcome -> new AddOffsetsToTxnResponse(0, outcome.errorFor(version, FIRST_WITH_FENCED)));
    }

    /** Answers once the decision is replicated. The markers follow. */
    public CompletionStage<EndTxnResponse> endTxn(int version, EndTxnRequest request) {
        var end = new TransactionCommand.End(
                new ProducerIdAndEpoch(request.producerId(), request.producerEpoch()),
                request.committed(),
                version >= FIRST_END_WITH_EPOCH);
        return submit(request.transactionalId(), end)
                .thenApply(outcome -> new EndTxnResponse(
                        0,
                        outcome.errorFor(version, FIRST_WITH_FENCED),
                        outcome.producer().id(),
                        outcome.producer().epoch()));
    }

    public CompletionStage<DescribeTransactionsResponse> describe(DescribeTransactionsRequest request) {
        return Stages.all(request.transactionalIds().stream()
                        .distinct()
                        .map(this::describe)
                        .toList())
                .thenApply(states -> new DescribeTransactionsResponse(0, states));
    }

    public CompletionStage<ListTransactionsResponse> list(ListTransactionsRequest request) {
        Predicate<String> ids;
        try {
            ids = TransactionDescriber.idFilter(request);
        } catch (ApiException malformed) {
            return completedFuture(TransactionDescriber.notListed(malformed.code()));
        }
        return Stages.all(shards.all().stream()
                        .map(shard -> shard.<ListTransactionsResponse>ask(
                                TransactionDescriber::notListed,
                                (transactions, reply) ->
                                        reply.accept(TransactionDescriber.list(transactions, request, ids))))
                        .toList())
                .thenApply(parts -> TransactionDescriber.merge(parts, request));
    }

    /** The age of the oldest transaction that is coordinated here and lacks a marker; 0 if there is none. */
    public long oldestOpenMillis() {
        long nowMillis = context.clock().wallMillis();
        return nowMillis
                - shards.all().stream()
                        .flatMap(shard -> shard.peek().stream())
                        .flatMap(TransactionShard::openSinceMillis)
                        .reduce(nowMillis, Math::min);
    }

    private CompletionStage<AddPartitionsToTxnResponse.Transaction> add(PartitionAddition addition) {
        CompletionStage<TransactionResult> decided = addition.isPossible()
                ? submit(addition.asked().transactionalId(), addition.command(version2IsOn.getAsBoolean()))
                : refused(ErrorCode.OPERATION_NOT_ATTEMPTED);
        return decided.thenApply(addition::answer);
    }

    private CompletionStage<DescribeTransactionsResponse.State> describe(String id) {
        return shards.ask(
                id,
                error -> TransactionDescriber.notDescribed(id, error),
                (transactions, reply) -> reply.accept(TransactionDescriber.describe(transactions, id)));
    }

    private CompletionStage<TransactionResult> submit(String id, TransactionCommand command) {
        return id.isEmpty()
                ? refused(ErrorCode.INVALID_REQUEST)
                : shards.ask(
                        id,
                        TransactionResult::refused,
                        (transactions, reply) -> transactions.findOrCreate(id).submit(command, reply));
    }

    private static CompletionStage<TransactionResult> refused(ErrorCode error) {
        return completedFuture(TransactionResult.refused(error));
    }
}
