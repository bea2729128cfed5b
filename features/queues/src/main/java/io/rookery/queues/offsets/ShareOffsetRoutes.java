package io.rookery.queues.offsets;

import static io.rookery.protocol.acl.AclOperation.DELETE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterShareGroupOffsetsRequest;
import io.rookery.protocol.message.AlterShareGroupOffsetsResponse;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DeleteShareGroupOffsetsRequest;
import io.rookery.protocol.message.DeleteShareGroupOffsetsResponse;
import io.rookery.protocol.message.DescribeShareGroupOffsetsRequest;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse;
import io.rookery.queues.group.ShareGroupCoordinator;
import io.rookery.runtime.Stages;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** The requests by which tools see, reset and delete a share group's offsets. */
public record ShareOffsetRoutes(BrokerContext context, ShareGroupCoordinator groups, ProgressStore store) {
    public List<Route> all() {
        return List.of(
                Route.of(Api.DESCRIBE_SHARE_GROUP_OFFSETS, DescribeShareGroupOffsetsRequest.class)
                        .guardedBy(ShareOffsetRoutes::authorizeDescribe)
                        .notAudited()
                        .handledBy((caller, request) -> Stages.all(AuthorizedItems.each(
                                        request.groups(), new ShareOffsetLookup(context, groups, store)::describe))
                                .thenApply(described -> new DescribeShareGroupOffsetsResponse(0, described)))
                        .behindFeatureSwitch(),
                Route.of(Api.ALTER_SHARE_GROUP_OFFSETS, AlterShareGroupOffsetsRequest.class)
                        .guardedBy(ShareOffsetRoutes::authorizeAlter)
                        .auditedBy(ShareOffsetRoutes::altered)
                        .handledBy((caller, request) -> new ShareOffsetChanges(context, groups, store).alter(request))
                        .behindFeatureSwitch(),
                Route.of(Api.DELETE_SHARE_GROUP_OFFSETS, DeleteShareGroupOffsetsRequest.class)
                        .guardedBy(ShareOffsetRoutes::authorizeDelete)
                        .auditedBy(ShareOffsetRoutes::deleted)
                        .handledBy((caller, request) -> new ShareOffsetChanges(context, groups, store).delete(request))
                        .behindFeatureSwitch());
    }

    private static CompletionStage<DescribeShareGroupOffsetsResponse> authorizeDescribe(
            Access access,
            DescribeShareGroupOffsetsRequest request,
            Function<DescribeShareGroupOffsetsRequest, CompletionStage<DescribeShareGroupOffsetsResponse>> handler) {
        // A group that is named again and again would have all of its state read each time.
        Set<String> named = new HashSet<>();
        return Stages.all(request.groups().stream()
                        .filter(group -> named.add(group.groupId()))
                        .map(group -> authorizeDescribe(
                                access,
                                group,
                                asked -> handler.apply(new DescribeShareGroupOffsetsRequest(List.of(asked)))
                                        .thenApply(response -> response.groups().get(0))))
                        .toList())
                .thenApply(described -> new DescribeShareGroupOffsetsResponse(0, described));
    }

    private static CompletionStage<DescribeShareGroupOffsetsResponse.Group> authorizeDescribe(
            Access access,
            DescribeShareGroupOffsetsRequest.Group group,
            Function<DescribeShareGroupOffsetsRequest.Group, CompletionStage<DescribeShareGroupOffsetsResponse.Group>>
                    handler) {
        if (!access.allows(DESCRIBE, GROUP, group.groupId())) {
            return completedFuture(ShareOffsetLookup.refused(group.groupId(), access.refusal(DESCRIBE, GROUP)));
        }
        if (group.topics() == null) {
            return handler.apply(group)
                    .thenApply(all -> all.toBuilder()
                            .topics(all.topics().stream()
                                    .filter(topic -> access.holds(DESCRIBE, TOPIC, topic.topicName()))
                                    .toList())
                            .build());
        }
        var topics = AuthorizedItems.of(group.topics(), topic -> access.allows(DESCRIBE, TOPIC, topic.topicName()));
        return topics.serve(
                allowed -> handler.apply(group.toBuilder().topics(allowed).build()),
                ShareOffsetLookup.refused(group.groupId(), ApiError.NONE),
                answer -> answer.toBuilder()
                        .topics(topics.withRefusals(
                                answer.topics(),
                                topic -> new DescribeShareGroupOffsetsResponse.Topic(
                                        topic.topicName(),
                                        Uuid.ZERO,
                                        AuthorizedItems.each(
                                                topic.partitions(),
                                                index -> ShareOffsetLookup.withoutOffset(
                                                        index, access.refusal(DESCRIBE, TOPIC))))))
                        .build());
    }

    private static CompletionStage<AlterShareGroupOffsetsResponse> authorizeAlter(
            Access access,
            AlterShareGroupOffsetsRequest request,
            Function<AlterShareGroupOffsetsRequest, CompletionStage<AlterShareGroupOffsetsResponse>> handler) {
        if (!access.allows(READ, GROUP, request.groupId())) {
            return completedFuture(new AlterShareGroupOffsetsResponse(
                    0, ErrorCode.GROUP_AUTHORIZATION_FAILED, access.lacks(READ, GROUP), List.of()));
        }
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.topicName()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                AlterShareGroupOffsetsResponse.DEFAULT,
                response -> response.toBuilder()
                        .responses(topics.withRefusals(
                                response.responses(),
                                topic -> new AlterShareGroupOffsetsResponse.Topic(
                                        topic.topicName(),
                                        Uuid.ZERO,
                                        AuthorizedItems.each(
                                                topic.partitions(),
                                                partition -> new AlterShareGroupOffsetsResponse.Partition(
                                                        partition.partitionIndex(),
                                                        ErrorCode.TOPIC_AUTHORIZATION_FAILED,
                                                        access.lacks(READ, TOPIC))))))
                        .build());
    }

    private static CompletionStage<DeleteShareGroupOffsetsResponse> authorizeDelete(
            Access access,
            DeleteShareGroupOffsetsRequest request,
            Function<DeleteShareGroupOffsetsRequest, CompletionStage<DeleteShareGroupOffsetsResponse>> handler) {
        if (!access.allows(DELETE, GROUP, request.groupId())) {
            return completedFuture(new DeleteShareGroupOffsetsResponse(
                    0, ErrorCode.GROUP_AUTHORIZATION_FAILED, access.lacks(DELETE, GROUP), List.of()));
        }
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(READ, TOPIC, topic.topicName()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                DeleteShareGroupOffsetsResponse.DEFAULT,
                response -> response.toBuilder()
                        .responses(topics.withRefusals(
                                response.responses(),
                                topic -> new DeleteShareGroupOffsetsResponse.Topic(
                                        topic.topicName(),
                                        Uuid.ZERO,
                                        ErrorCode.TOPIC_AUTHORIZATION_FAILED,
                                        access.lacks(READ, TOPIC))))
                        .build());
    }

    private static Stream<AuditEntry> altered(
            AlterShareGroupOffsetsRequest request, AlterShareGroupOffsetsResponse response) {
        Map<TopicPartition, ErrorCode> outcomes = new HashMap<>();
        response.responses()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> outcomes.put(
                                new TopicPartition(topic.topicName(), partition.partitionIndex()),
                                partition.errorCode())));
        return request.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> AuditEntry.of(
                                outcomes.getOrDefault(
                                        new TopicPartition(topic.topicName(), partition.partitionIndex()),
                                        response.errorCode()),
                                "group",
                                request.groupId(),
                                "topic",
                                topic.topicName(),
                                "partition",
                                partition.partitionIndex(),
                                "offset",
                                partition.startOffset())));
    }

    private static Stream<AuditEntry> deleted(
            DeleteShareGroupOffsetsRequest request, DeleteShareGroupOffsetsResponse response) {
        Map<String, ErrorCode> outcomes = new HashMap<>();
        response.responses().forEach(topic -> outcomes.put(topic.topicName(), topic.errorCode()));
        return request.topics().stream()
                .map(topic -> AuditEntry.of(
                        outcomes.getOrDefault(topic.topicName(), response.errorCode()),
                        "group",
                        request.groupId(),
                        "topic",
                        topic.topicName()));
    }
}
