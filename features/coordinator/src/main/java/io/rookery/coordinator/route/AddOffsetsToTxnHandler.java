package io.rookery.coordinator.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AddOffsetsToTxnRequest;
import io.rookery.protocol.message.AddOffsetsToTxnResponse;
import io.rookery.protocol.message.Api;
import java.util.concurrent.CompletionStage;

/** Adds a group's partition of the offsets topic to a transaction. */
record AddOffsetsToTxnHandler(TransactionCoordinator coordinator, MetadataCache metadata, CoordinatorTopic offsets)
        implements Handler<AddOffsetsToTxnRequest, AddOffsetsToTxnResponse> {
    Route route() {
        return Route.of(Api.ADD_OFFSETS_TO_TXN, AddOffsetsToTxnRequest.class)
                .guardedBy((access, request, handler) -> {
                    ErrorCode error =
                            TransactionRoutes.checkGroup(access, request.transactionalId(), request.groupId());
                    return error == ErrorCode.NONE
                            ? handler.apply(request)
                            : completedFuture(new AddOffsetsToTxnResponse(0, error));
                })
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<AddOffsetsToTxnResponse> handle(Caller caller, AddOffsetsToTxnRequest request) {
        int version = caller.version();
        if (metadata.snapshot().topic(offsets.name()).isPresent()) {
            return coordinator.addOffsets(version, request);
        }
        // A producer looks for the group's coordinator only after this request, so nothing else may create the topic.
        return offsets.create().thenCompose(outcome -> coordinator.addOffsets(version, request));
    }
}
