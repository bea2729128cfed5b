package io.rookery.broker.control;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.protocol.message.UpdateMetadataResponse;
import java.util.concurrent.CompletionStage;

/** Updates the metadata cache, from which clients are told the brokers and the leaders. */
record UpdateMetadataHandler(ControlQueue queue, MetadataCache metadata, StrayLogReconciler strays)
        implements Handler<UpdateMetadataRequest, UpdateMetadataResponse> {
    Route route() {
        return Route.of(Api.UPDATE_METADATA, UpdateMetadataRequest.class)
                .needsOnCluster(CLUSTER_ACTION, (request, error) -> new UpdateMetadataResponse(error.code()))
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<UpdateMetadataResponse> handle(Caller caller, UpdateMetadataRequest request) {
        return queue.command(
                new CommandOrder(caller, request.controllerEpoch(), request.brokerEpoch()),
                UpdateMetadataResponse::new,
                () -> {
                    // Kafka's controller does not mark its requests as complete, but its first one to a broker is.
                    boolean isFirst = metadata.snapshot().controllerId() != request.controllerId();
                    metadata.update(request);
                    if ((isFirst && !request.isPreview()) || MetadataCache.isComplete(request)) {
                        strays.sweep();
                    }
                    return completedFuture(UpdateMetadataResponse.DEFAULT);
                });
    }
}
