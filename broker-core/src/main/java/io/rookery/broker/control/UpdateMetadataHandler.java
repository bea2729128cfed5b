package io.rookery.broker.control;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.protocol.message.UpdateMetadataResponse;
import java.util.concurrent.CompletionStage;

/** Takes on the controller's picture of the cluster. */
public record UpdateMetadataHandler(ControlQueue queue, MetadataCache metadata, StrayLogReconciler strays)
        implements Handler<UpdateMetadataRequest, UpdateMetadataResponse> {
    @Override
    public CompletionStage<UpdateMetadataResponse> handle(Caller caller, UpdateMetadataRequest request) {
        return queue.command(
                new CommandEpochs(caller, request.controllerEpoch(), request.brokerEpoch()),
                UpdateMetadataResponse::new,
                () -> {
                    // Kafka's controller does not mark its requests as complete, but its first one to a broker is.
                    boolean isFirst = metadata.snapshot().controllerId() != request.controllerId();
                    metadata.update(request);
                    if (isFirst || MetadataCache.isComplete(request)) {
                        strays.sweep();
                    }
                    return completedFuture(UpdateMetadataResponse.DEFAULT);
                });
    }
}
