package io.rookery.coordinator.route;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.coordinator.CoordinatorTopic;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.protocol.message.AddOffsetsToTxnRequest;
import io.rookery.protocol.message.AddOffsetsToTxnResponse;
import java.util.concurrent.CompletionStage;

/** Adds a group's partition of the offsets topic to a transaction. */
record AddOffsetsToTxnHandler(TransactionCoordinator coordinator, MetadataCache metadata, CoordinatorTopic offsets)
        implements Handler<AddOffsetsToTxnRequest, AddOffsetsToTxnResponse> {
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
