package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.TxnOffsetCommitResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Commits offsets as a part of a transaction, once its coordinator has said that it will end it there. */
record TxnOffsetCommitHandler(
        GroupCoordinator groups,
        CoordinatorTopic offsets,
        MetadataCache metadata,
        TransactionChecks checks,
        BooleanSupplier verifies)
        implements Handler<TxnOffsetCommitRequest, TxnOffsetCommitResponse> {
    private static final int FIRST_WITH_ABORTABLE = 4;
    private static final int FIRST_THAT_ADDS = 5;

    Route route() {
        return Route.of(Api.TXN_OFFSET_COMMIT, TxnOffsetCommitRequest.class)
                .withTopicIds(new OffsetTopicIds(metadata)::commitInTransaction)
                .guardedBy(TxnOffsetCommitHandler::authorize)
                .notAudited()
                .handledBy(this)
                .behindFeatureSwitchFrom(FIRST_THAT_ADDS);
    }

    @Override
    public CompletionStage<TxnOffsetCommitResponse> handle(Caller caller, TxnOffsetCommitRequest request) {
        int version = caller.version();
        return groups.txnOffsetCommit(request, () -> check(request, version));
    }

    private CompletionStage<ErrorCode> check(TxnOffsetCommitRequest request, int version) {
        boolean adds = version >= FIRST_THAT_ADDS;
        if (!adds && !verifies.getAsBoolean()) {
            return completedFuture(ErrorCode.NONE);
        }
        return offsets.partitionOf(request.groupId(), metadata.snapshot())
                .map(partition -> checks.ask(new TransactionChecks.Question(
                                request.transactionalId(),
                                request.producerId(),
                                request.producerEpoch(),
                                List.of(partition),
                                adds))
                        .thenApply(codes ->
                                forProducer(requireNonNull(codes.get(partition)).code(), version)))
                .orElseGet(() -> completedFuture(ErrorCode.NOT_COORDINATOR));
    }

    private static ErrorCode forProducer(ErrorCode code, int version) {
        return switch (code) {
            case TRANSACTION_ABORTABLE -> version >= FIRST_WITH_ABORTABLE ? code : ErrorCode.INVALID_TXN_STATE;
            // These are about the other coordinator. Every client takes this code as a reason to ask here again.
            case NOT_COORDINATOR, COORDINATOR_NOT_AVAILABLE, CONCURRENT_TRANSACTIONS, UNKNOWN_TOPIC_OR_PARTITION ->
                ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
            default -> code;
        };
    }

    private static CompletionStage<TxnOffsetCommitResponse> authorize(
            Access access,
            TxnOffsetCommitRequest request,
            Function<TxnOffsetCommitRequest, CompletionStage<TxnOffsetCommitResponse>> handler) {
        ErrorCode error = TransactionRoutes.checkGroup(access, request.transactionalId(), request.groupId());
        if (error != ErrorCode.NONE) {
            return completedFuture(new TxnOffsetCommitResponse(
                    0, AuthorizedItems.each(request.topics(), topic -> refusal(topic, error))));
        }
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                TxnOffsetCommitResponse.DEFAULT,
                response -> new TxnOffsetCommitResponse(
                        0,
                        topics.withRefusals(response.topics(), topic -> refusal(topic, TOPIC_AUTHORIZATION_FAILED))));
    }

    private static TxnOffsetCommitResponse.Topic refusal(TxnOffsetCommitRequest.Topic topic, ErrorCode error) {
        return new TxnOffsetCommitResponse.Topic(
                topic.name(),
                Uuid.ZERO,
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> new TxnOffsetCommitResponse.Partition(asked.partitionIndex(), error)));
    }
}
