package io.rookery.coordinator.route;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.TransactionChecks;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.broker.coordinator.ReplicaCoordinatorHost;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.TxnOffsetCommitResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;

/** Commits offsets as a part of a transaction, once its coordinator has said that it will end it there. */
record TxnOffsetCommitHandler(
        GroupCoordinator groups, ReplicaCoordinatorHost host, TransactionChecks checks, BooleanSupplier verifies)
        implements Handler<TxnOffsetCommitRequest, TxnOffsetCommitResponse> {
    private static final int FIRST_WITH_ABORTABLE = 4;
    private static final int FIRST_THAT_ADDS = 5;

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
        return host.partitionOf(InternalTopics.OFFSETS, request.groupId())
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
}
