package io.rookery.queues.session;

import static io.rookery.protocol.acl.AclOperation.CLUSTER_ACTION;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.CLUSTER;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeSharePartitionsRequest;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.queues.leader.SharePartitionAdmin;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Rookery's own requests to a share partition's leader. Code on the leader itself can call them directly. */
public record SharePartitionRoutes(LocalShareGroups groups) {
    public static final int MAX_REDRIVEN_OFFSETS = 1000;

    public List<Route> all() {
        return List.of(
                Route.of(Api.DESCRIBE_SHARE_PARTITIONS, DescribeSharePartitionsRequest.class)
                        .guardedBy(this::authorizeDescribe)
                        .notAudited()
                        .handledBy((caller, request) -> describe(request))
                        .behindFeatureSwitch(),
                Route.of(Api.REDRIVE_SHARE_RECORDS, RedriveShareRecordsRequest.class)
                        .guardedBy(this::authorizeRedrive)
                        .auditedBy(this::redriven)
                        .handledBy((caller, request) -> redrive(request))
                        .behindFeatureSwitch());
    }

    public CompletionStage<DescribeSharePartitionsResponse> describe(DescribeSharePartitionsRequest request) {
        return Stages.all(request.topics().stream()
                        .map(topic -> Stages.all(topic.partitions().stream()
                                        .map(index -> describe(request, new TopicIdPartition(topic.topicId(), index)))
                                        .toList())
                                .thenApply(partitions ->
                                        new DescribeSharePartitionsResponse.Topic(topic.topicId(), partitions)))
                        .toList())
                .thenApply(topics -> new DescribeSharePartitionsResponse(ErrorCode.NONE, null, topics));
    }

    public CompletionStage<RedriveShareRecordsResponse> redrive(RedriveShareRecordsRequest request) {
        if (!request.leaderEpochs().isEmpty()
                && request.leaderEpochs().size() != request.offsets().size()) {
            return completedFuture(refuseRedrive(
                    new ApiError(ErrorCode.INVALID_REQUEST, "Name a leader epoch for each offset, or for none.")));
        }
        var offsets = new TreeMap<Long, Integer>();
        for (int index = 0; index < request.offsets().size(); index++) {
            offsets.put(
                    request.offsets().get(index),
                    request.leaderEpochs().isEmpty()
                            ? LeaderAndEpoch.NO_EPOCH
                            : request.leaderEpochs().get(index));
        }
        if (offsets.size() > MAX_REDRIVEN_OFFSETS || (!offsets.isEmpty() && offsets.firstKey() < 0)) {
            return completedFuture(refuseRedrive(new ApiError(
                    ErrorCode.INVALID_REQUEST,
                    "Name at most " + MAX_REDRIVEN_OFFSETS + " offsets at a time, and none below 0.")));
        }
        return ask(
                        request.groupId(),
                        new TopicIdPartition(request.topicId(), request.partitionIndex()),
                        admin -> admin.redrive(offsets, Optional.ofNullable(request.mark())))
                .exceptionally(failure -> refuseRedrive(ShareFetchRoutes.refusalIn(failure)));
    }

    private CompletionStage<DescribeSharePartitionsResponse.Partition> describe(
            DescribeSharePartitionsRequest request, TopicIdPartition id) {
        return ask(request.groupId(), id, admin -> admin.describe(request.start()))
                .exceptionally(failure -> refusePartition(id.index(), ShareFetchRoutes.refusalIn(failure)));
    }

    private <T> CompletionStage<T> ask(
            String groupId, TopicIdPartition id, Function<SharePartitionAdmin, CompletionStage<T>> question) {
        CompletableFuture<CompletionStage<T>> asked = groups.ask(
                groupId,
                (group, answer) -> answer.complete(question.apply(new SharePartitionAdmin(group.leaderOf(id)))));
        return asked.thenCompose(Function.identity());
    }

    private CompletionStage<DescribeSharePartitionsResponse> authorizeDescribe(
            Access access,
            DescribeSharePartitionsRequest request,
            Function<DescribeSharePartitionsRequest, CompletionStage<DescribeSharePartitionsResponse>> handler) {
        if (access.holdsOnCluster(CLUSTER_ACTION)) {
            return handler.apply(request);
        }
        if (request.start()
                ? !access.allowsOnCluster(CLUSTER_ACTION)
                : !access.allows(DESCRIBE, GROUP, request.groupId())) {
            ApiError refusal =
                    request.start() ? access.refusal(CLUSTER_ACTION, CLUSTER) : access.refusal(DESCRIBE, GROUP);
            return completedFuture(new DescribeSharePartitionsResponse(refusal.code(), refusal.message(), List.of()));
        }
        var topics = AuthorizedItems.of(
                request.topics(),
                topic -> !refusalOn(access, DESCRIBE, topic.topicId()).isFailure());
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                DescribeSharePartitionsResponse.DEFAULT,
                response -> response.toBuilder()
                        .topics(topics.withRefusals(
                                response.topics(),
                                topic -> new DescribeSharePartitionsResponse.Topic(
                                        topic.topicId(),
                                        AuthorizedItems.each(
                                                topic.partitions(),
                                                index -> refusePartition(
                                                        index, whyRefused(access, DESCRIBE, topic.topicId()))))))
                        .build());
    }

    private CompletionStage<RedriveShareRecordsResponse> authorizeRedrive(
            Access access,
            RedriveShareRecordsRequest request,
            Function<RedriveShareRecordsRequest, CompletionStage<RedriveShareRecordsResponse>> handler) {
        if (access.holdsOnCluster(CLUSTER_ACTION)) {
            return handler.apply(request);
        }
        ApiError refusal = access.allows(READ, GROUP, request.groupId())
                ? refusalOn(access, READ, request.topicId())
                : access.refusal(READ, GROUP);
        return refusal.isFailure() ? completedFuture(refuseRedrive(refusal)) : handler.apply(request);
    }

    /** A topic whose name is not known yet is refused too, since it might be known by the time that it is served. */
    private ApiError refusalOn(Access access, AclOperation operation, Uuid topicId) {
        String name = nameOf(topicId);
        return !name.isEmpty() && access.allows(operation, TOPIC, name)
                ? ApiError.NONE
                : whyRefused(access, operation, topicId);
    }

    private ApiError whyRefused(Access access, AclOperation operation, Uuid topicId) {
        return nameOf(topicId).isEmpty()
                ? new ApiError(ErrorCode.UNKNOWN_TOPIC_ID, "This broker knows of no topic with this id.")
                : access.refusal(operation, TOPIC);
    }

    private Stream<AuditEntry> redriven(RedriveShareRecordsRequest request, RedriveShareRecordsResponse response) {
        return Stream.of(AuditEntry.of(
                response.errorCode(),
                "group",
                request.groupId(),
                "topic",
                nameOf(request.topicId()),
                "partition",
                request.partitionIndex(),
                "offsets",
                request.offsets().size()));
    }

    private String nameOf(Uuid topicId) {
        return groups.context().broker().metadata().snapshot().topicNames().getOrDefault(topicId, "");
    }

    private static DescribeSharePartitionsResponse.Partition refusePartition(int index, ApiError error) {
        return DescribeSharePartitionsResponse.Partition.builder()
                .partitionIndex(index)
                .errorCode(error.code())
                .errorMessage(error.message())
                .build();
    }

    private static RedriveShareRecordsResponse refuseRedrive(ApiError error) {
        return new RedriveShareRecordsResponse(error.code(), error.message(), List.of(), List.of());
    }
}
