package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.ALTER;
import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.AclOperation.WRITE;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static io.rookery.protocol.acl.ResourceType.TRANSACTIONAL_ID;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.coordinator.marker.PartitionMarkers;
import io.rookery.coordinator.transaction.TransactionCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.AddPartitionsToTxnRequest;
import io.rookery.protocol.message.AddPartitionsToTxnResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.EndTxnRequest;
import io.rookery.protocol.message.EndTxnResponse;
import io.rookery.protocol.message.WriteTxnMarkersRequest;
import io.rookery.protocol.message.WriteTxnMarkersResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Adding partitions to a transaction, and ending it. */
record TransactionRoutes(TransactionCoordinator coordinator, PartitionMarkers markers) {
    private static final int FIRST_VERSION_FROM_BROKERS = 4;
    private static final int FIRST_END_THAT_RAISES_THE_EPOCH = 5;

    List<Route> all() {
        return List.of(
                Route.of(Api.ADD_PARTITIONS_TO_TXN, AddPartitionsToTxnRequest.class)
                        .guardedBy(TransactionRoutes::authorizeAddition)
                        .notAudited()
                        .handledBy((caller, request) -> coordinator.addPartitions(caller.version(), request)),
                Route.of(Api.END_TXN, EndTxnRequest.class)
                        .allowedIf(
                                (access, request) -> access.allows(WRITE, TRANSACTIONAL_ID, request.transactionalId()),
                                request -> EndTxnResponse.builder()
                                        .errorCode(TRANSACTIONAL_ID_AUTHORIZATION_FAILED)
                                        .build())
                        .notAudited()
                        .handledBy((caller, request) -> coordinator.endTxn(caller.version(), request))
                        .behindFeatureSwitchFrom(FIRST_END_THAT_RAISES_THE_EPOCH),
                // Brokers send markers, and so does an operator who aborts a hanging transaction.
                Route.of(Api.WRITE_TXN_MARKERS, WriteTxnMarkersRequest.class)
                        .allowedIf(
                                (access, request) ->
                                        access.holdsOnCluster(ALTER) || access.allowsOnCluster(CLUSTER_ACTION),
                                request -> new WriteTxnMarkersResponse(
                                        AuthorizedItems.each(request.markers(), TransactionRoutes::refusal)))
                        .notAudited()
                        .handledBy((caller, request) -> markers.write(request)));
    }

    /** A request adds all of its partitions or none. */
    private static CompletionStage<AddPartitionsToTxnResponse> authorizeAddition(
            Access access,
            AddPartitionsToTxnRequest request,
            Function<AddPartitionsToTxnRequest, CompletionStage<AddPartitionsToTxnResponse>> handler) {
        if (access.version() >= FIRST_VERSION_FROM_BROKERS) {
            return access.allowsOnCluster(CLUSTER_ACTION)
                    ? handler.apply(request)
                    : completedFuture(AddPartitionsToTxnResponse.builder()
                            .errorCode(CLUSTER_AUTHORIZATION_FAILED)
                            .build());
        }
        List<AddPartitionsToTxnResponse.Topic> refusals;
        if (access.allows(WRITE, TRANSACTIONAL_ID, request.v3AndBelowTransactionalId())) {
            var topics =
                    AuthorizedItems.of(request.v3AndBelowTopics(), topic -> access.allows(WRITE, TOPIC, topic.name()));
            if (topics.denied().isEmpty()) {
                return handler.apply(request);
            }
            refusals = topics.withRefusals(
                    AuthorizedItems.each(topics.allowed(), topic -> refusal(topic, ErrorCode.OPERATION_NOT_ATTEMPTED)),
                    topic -> refusal(topic, TOPIC_AUTHORIZATION_FAILED));
        } else {
            refusals = AuthorizedItems.each(
                    request.v3AndBelowTopics(), topic -> refusal(topic, TRANSACTIONAL_ID_AUTHORIZATION_FAILED));
        }
        return completedFuture(AddPartitionsToTxnResponse.builder()
                .resultsByTopicV3AndBelow(refusals)
                .build());
    }

    private static AddPartitionsToTxnResponse.Topic refusal(AddPartitionsToTxnRequest.Topic topic, ErrorCode error) {
        return new AddPartitionsToTxnResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(), index -> new AddPartitionsToTxnResponse.Partition(index, error)));
    }

    static ErrorCode checkGroup(Access access, String transactionalId, String groupId) {
        if (!access.allows(WRITE, TRANSACTIONAL_ID, transactionalId)) {
            return TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        }
        return access.allows(READ, GROUP, groupId) ? ErrorCode.NONE : GROUP_AUTHORIZATION_FAILED;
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
}
