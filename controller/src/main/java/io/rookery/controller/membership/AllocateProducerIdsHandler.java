package io.rookery.controller.membership;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AllocateProducerIdsRequest;
import io.rookery.protocol.message.AllocateProducerIdsResponse;
import io.rookery.registry.cluster.ProducerIdStore;
import java.util.concurrent.CompletionStage;

/** Answers AllocateProducerIds with a block that no other broker has. */
public record AllocateProducerIdsHandler(ControllerContext context, BrokerMembership membership) {
    public static AllocateProducerIdsResponse refuse(ErrorCode error) {
        return AllocateProducerIdsResponse.builder().errorCode(error).build();
    }

    public CompletionStage<AllocateProducerIdsResponse> handle(AllocateProducerIdsRequest request) {
        return context.events()
                .submit(() -> membership
                        .lookUp(request.brokerId(), request.brokerEpoch())
                        .thenCompose(broker -> {
                            if (broker.isEmpty()) {
                                return completedFuture(refuse(ErrorCode.BROKER_ID_NOT_REGISTERED));
                            }
                            if (broker.get().epoch() != request.brokerEpoch()) {
                                return completedFuture(refuse(ErrorCode.STALE_BROKER_EPOCH));
                            }
                            return new ProducerIdStore(context.registry())
                                    .allocate(request.brokerId(), context.writer())
                                    .thenApply(start -> new AllocateProducerIdsResponse(
                                            0, ErrorCode.NONE, start, ProducerIdStore.BLOCK_SIZE));
                        }));
    }
}
