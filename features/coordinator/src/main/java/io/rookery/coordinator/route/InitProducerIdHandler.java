package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.IDEMPOTENT_WRITE;
import static io.rookery.protocol.acl.AclOperation.WRITE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.api.write.ProducerIds;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import java.util.concurrent.CompletionStage;

/** Gives an idempotent producer a new id, also when it asks for a new epoch of an old one. A transactional producer gets both from its coordinator. */
record InitProducerIdHandler(ProducerIds ids, TransactionCoordinator transactions)
        implements Handler<InitProducerIdRequest, InitProducerIdResponse> {
    Route route() {
        return Route.of(Api.INIT_PRODUCER_ID, InitProducerIdRequest.class)
                .allowedIf(
                        InitProducerIdHandler::isAllowed,
                        request -> new InitProducerIdResponse(
                                0,
                                request.transactionalId() == null
                                        ? CLUSTER_AUTHORIZATION_FAILED
                                        : TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                                -1,
                                (short) -1))
                .notAudited()
                .handledBy(this);
    }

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

    private static boolean isAllowed(Access access, InitProducerIdRequest request) {
        String id = request.transactionalId();
        return id != null
                ? access.allows(WRITE, TRANSACTIONAL_ID, id)
                : access.rights().holdsOnAny(WRITE, TOPIC) || access.allowsOnCluster(IDEMPOTENT_WRITE);
    }
}
