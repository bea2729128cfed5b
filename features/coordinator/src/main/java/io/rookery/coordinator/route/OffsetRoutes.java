package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DELETE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.OffsetDeleteResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** A group's offsets, which need a right on the group and one on each topic. */
record OffsetRoutes(GroupCoordinator groups, OffsetTopicIds topicIds) {
    List<Route> all() {
        return List.of(
                Route.of(Api.OFFSET_COMMIT, OffsetCommitRequest.class)
                        .withTopicIds(topicIds::commit)
                        .guardedBy(OffsetRoutes::authorizeCommit)
                        .notAudited()
                        .handledBy((caller, request) -> groups.offsetCommit(GroupClient.of(caller), request)),
                Route.of(Api.OFFSET_FETCH, OffsetFetchRequest.class)
                        .withTopicIds(topicIds::fetch)
                        .guardedBy(new OffsetFetchGuard())
                        .notAudited()
                        .handledBy((caller, request) -> groups.offsetFetch(GroupClient.of(caller), request)),
                Route.of(Api.OFFSET_DELETE, OffsetDeleteRequest.class)
                        .guardedBy(OffsetRoutes::authorizeDeletion)
                        .auditedBy(OffsetRoutes::deletedOffsets)
                        .handledBy((caller, request) -> groups.offsetDelete(request)));
    }

    private static CompletionStage<OffsetCommitResponse> authorizeCommit(
            Access access,
            OffsetCommitRequest request,
            Function<OffsetCommitRequest, CompletionStage<OffsetCommitResponse>> handler) {
        if (!access.allows(READ, GROUP, request.groupId())) {
            return completedFuture(new OffsetCommitResponse(
                    0, AuthorizedItems.each(request.topics(), topic -> refusal(topic, GROUP_AUTHORIZATION_FAILED))));
        }
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                OffsetCommitResponse.DEFAULT,
                response -> new OffsetCommitResponse(
                        0,
                        topics.withRefusals(response.topics(), topic -> refusal(topic, TOPIC_AUTHORIZATION_FAILED))));
    }

    private static OffsetCommitResponse.Topic refusal(OffsetCommitRequest.Topic topic, ErrorCode error) {
        return new OffsetCommitResponse.Topic(
                topic.name(),
                Uuid.ZERO,
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> new OffsetCommitResponse.Partition(asked.partitionIndex(), error)));
    }

    private static CompletionStage<OffsetDeleteResponse> authorizeDeletion(
            Access access,
            OffsetDeleteRequest request,
            Function<OffsetDeleteRequest, CompletionStage<OffsetDeleteResponse>> handler) {
        if (!access.allows(DELETE, GROUP, request.groupId())) {
            return completedFuture(new OffsetDeleteResponse(GROUP_AUTHORIZATION_FAILED, 0, List.of()));
        }
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                OffsetDeleteResponse.DEFAULT,
                response -> response.toBuilder()
                        .topics(topics.withRefusals(response.topics(), OffsetRoutes::refusal))
                        .build());
    }

    private static OffsetDeleteResponse.Topic refusal(OffsetDeleteRequest.Topic topic) {
        return new OffsetDeleteResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> new OffsetDeleteResponse.Partition(
                                asked.partitionIndex(), TOPIC_AUTHORIZATION_FAILED)));
    }

    private static Stream<AuditEntry> deletedOffsets(OffsetDeleteRequest request, OffsetDeleteResponse response) {
        if (response.errorCode() != ErrorCode.NONE) {
            return Stream.of(AuditEntry.of(response.errorCode(), "group", request.groupId()));
        }
        return response.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> AuditEntry.of(
                                partition.errorCode(),
                                "group",
                                request.groupId(),
                                "partition",
                                topic.name() + "-" + partition.partitionIndex())));
    }
}
