package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.ALTER;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.broker.access.Guards;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeProducersRequest;
import io.rookery.protocol.message.DescribeProducersResponse;
import io.rookery.protocol.message.DescribeTransactionsRequest;
import io.rookery.protocol.message.DescribeTransactionsResponse;
import io.rookery.protocol.message.ListTransactionsRequest;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.message.WriteTxnMarkersResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Guards the looking at transactions, and their ending from outside. */
final class TransactionDescriptionRoutes {
    private TransactionDescriptionRoutes() {}

    static void addTo(Guards guards) {
        // Brokers send markers, and so does an operator who aborts a hanging transaction.
        guards.require(
                Api.WRITE_TXN_MARKERS,
                WriteTxnMarkersRequest.class,
                (access, request) -> access.holdsOnCluster(ALTER) || access.allowsOnCluster(CLUSTER_ACTION),
                request -> new WriteTxnMarkersResponse(
                        AuthorizedItems.each(request.markers(), TransactionDescriptionRoutes::refusal)));
        guards.add(Api.DESCRIBE_PRODUCERS, DescribeProducersRequest.class, TransactionDescriptionRoutes::describeProducers);
        guards.add(Api.DESCRIBE_TRANSACTIONS, DescribeTransactionsRequest.class, TransactionDescriptionRoutes::describe);
        guards.add(
                Api.LIST_TRANSACTIONS,
                ListTransactionsRequest.class,
                (access, request, handler) -> handler.apply(request)
                        .thenApply(response -> response.toBuilder()
                                .transactionStates(response.transactionStates().stream()
                                        .filter(state ->
                                                access.holds(DESCRIBE, TRANSACTIONAL_ID, state.transactionalId()))
                                        .toList())
                                .build()));
    }

    private static WriteTxnMarkersResponse.Marker refusal(WriteTxnMarkersRequest.Marker marker) {
        return new WriteTxnMarkersResponse.Marker(
                marker.producerId(),
                AuthorizedItems.each(
                        marker.topics(),
                        topic -> new WriteTxnMarkersResponse.Topic(
                                topic.name(),
                                AuthorizedItems.each(
                                        topic.partitionIndexes(),
                                        index -> new WriteTxnMarkersResponse.Partition(
                                                index, CLUSTER_AUTHORIZATION_FAILED)))));
    }

    private static CompletionStage<DescribeProducersResponse> describeProducers(
            Access access,
            DescribeProducersRequest request,
            Function<DescribeProducersRequest, CompletionStage<DescribeProducersResponse>> handler) {
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(new DescribeProducersRequest(allowed)),
                DescribeProducersResponse.DEFAULT,
                response -> new DescribeProducersResponse(
                        0, topics.withRefusals(response.topics(), topic -> refusal(topic, access.lacks(READ, TOPIC)))));
    }

    private static DescribeProducersResponse.Topic refusal(DescribeProducersRequest.Topic topic, String message) {
        return new DescribeProducersResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitionIndexes(),
                        index -> new DescribeProducersResponse.Partition(
                                index, TOPIC_AUTHORIZATION_FAILED, message, List.of())));
    }

    private static CompletionStage<DescribeTransactionsResponse> describe(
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
