package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeTransactionsRequest;
import io.rookery.protocol.message.DescribeTransactionsResponse;
import io.rookery.protocol.message.ListTransactionsRequest;
import io.rookery.protocol.message.ListTransactionsResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Listing and describing transactions. */
record TransactionDescriptionRoutes(TransactionCoordinator coordinator) {
    List<Route> all() {
        return List.of(
                Route.of(Api.DESCRIBE_TRANSACTIONS, DescribeTransactionsRequest.class)
                        .guardedBy(TransactionDescriptionRoutes::authorize)
                        .notAudited()
                        .handledBy((caller, request) -> coordinator.describe(request)),
                Route.of(Api.LIST_TRANSACTIONS, ListTransactionsRequest.class)
                        .guardedBy((access, request, handler) ->
                                handler.apply(request).thenApply(response -> filter(access, response)))
                        .notAudited()
                        .handledBy((caller, request) -> coordinator.list(request)));
    }

    private static ListTransactionsResponse filter(Access access, ListTransactionsResponse response) {
        return response.toBuilder()
                .transactionStates(response.transactionStates().stream()
                        .filter(state -> access.holds(DESCRIBE, TRANSACTIONAL_ID, state.transactionalId()))
                        .toList())
                .build();
    }

    private static CompletionStage<DescribeTransactionsResponse> authorize(
            Access access,
            DescribeTransactionsRequest request,
            Function<DescribeTransactionsRequest, CompletionStage<DescribeTransactionsResponse>> handler) {
        var ids = AuthorizedItems.of(request.transactionalIds(), id -> access.allows(DESCRIBE, TRANSACTIONAL_ID, id));
        var refused = DescribeTransactionsResponse.State.builder().errorCode(TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
        return ids.serve(
                allowed -> handler.apply(new DescribeTransactionsRequest(allowed))
                        .thenApply(response -> new DescribeTransactionsResponse(
                                0,
                                AuthorizedItems.each(
                                        response.transactionStates(), state -> hideTopics(access, state)))),
                DescribeTransactionsResponse.DEFAULT,
                response -> new DescribeTransactionsResponse(
                        0,
                        ids.withRefusals(
                                response.transactionStates(),
                                id -> refused.transactionalId(id).build())));
    }

    private static DescribeTransactionsResponse.State hideTopics(
            Access access, DescribeTransactionsResponse.State state) {
        return state.toBuilder()
                .topics(state.topics().stream()
                        .filter(topic -> access.holds(DESCRIBE, TOPIC, topic.topic()))
                        .toList())
                .build();
    }
}
