package io.rookery.coordinator.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import java.util.concurrent.CompletionStage;

/** Gives an idempotent producer a new id, also when it asks for a new epoch of an old one. A transactional producer gets both from its coordinator. */
public record InitProducerIdHandler(ProducerIds ids, TransactionCoordinator transactions)
        implements Handler<InitProducerIdRequest, InitProducerIdResponse> {
    @Override
    public CompletionStage<InitProducerIdResponse> handle(Caller caller, InitProducerIdRequest request) {
        String transactionalId = request.transactionalId();
        if ("".equals(transactionalId) || (request.producerId() == -1) != (request.producerEpoch() == -1)) {
            return completedFuture(refusal(ErrorCode.INVALID_REQUEST));
        }
        if (transactionalId != null) {
            return transactions.initProducerId(caller.version(), request);
        }
        // Of the errors that fit, this is the one that every client retries.
        return ids.next()
                .handle((id, failure) -> failure == null
                        ? InitProducerIdResponse.builder().producerId(id).build()
                        : refusal(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS));
    }

    private static InitProducerIdResponse refusal(ErrorCode error) {
        return InitProducerIdResponse.builder()
                .errorCode(error)
                .producerEpoch((short) -1)
                .build();
    }
}
