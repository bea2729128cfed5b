package io.rookery.queues.group;

import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedOperations;
import io.rookery.api.route.Guard;
import io.rookery.api.route.Route;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.route.GroupDescriptionGuard;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CountShareMembersRequest;
import io.rookery.protocol.message.CountShareMembersResponse;
import io.rookery.protocol.message.ShareGroupDescribeRequest;
import io.rookery.protocol.message.ShareGroupDescribeResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The requests by which clients are members of a share group, and by which tools see its members. */
public record ShareGroupRoutes(ShareGroupCoordinator groups) {
    public List<Route> all() {
        return List.of(
                Route.of(Api.SHARE_GROUP_HEARTBEAT, ShareGroupHeartbeatRequest.class)
                        .guardedBy(ShareGroupRoutes::authorize)
                        .notAudited()
                        .handledBy((caller, request) -> groups.heartbeat(GroupClient.of(caller), request))
                        .behindFeatureSwitch(),
                Route.of(Api.SHARE_GROUP_DESCRIBE, ShareGroupDescribeRequest.class)
                        .guardedBy(descriptionGuard())
                        .notAudited()
                        .handledBy((caller, request) -> describe(request))
                        .behindFeatureSwitch(),
                Route.of(Api.COUNT_SHARE_MEMBERS, CountShareMembersRequest.class)
                        .guardedBy(ShareGroupRoutes::authorizeCount)
                        .notAudited()
                        .handledBy((caller, request) -> groups.describe(request.groupId())
                                .thenApply(group -> new CountShareMembersResponse(
                                        group.errorCode(), group.members().size())))
                        .behindFeatureSwitch());
    }

    private CompletionStage<ShareGroupDescribeResponse> describe(ShareGroupDescribeRequest request) {
        int operations = AuthorizedOperations.onGroup(request.includeAuthorizedOperations(), true);
        return Stages.all(request.groupIds().stream()
                        .distinct()
                        .map(groups::describe)
                        .toList())
                .thenApply(described -> new ShareGroupDescribeResponse(
                        0,
                        described.stream()
                                .map(group -> group.errorCode() == ErrorCode.NONE
                                        ? group.toBuilder()
                                                .authorizedOperations(operations)
                                                .build()
                                        : group)
                                .toList()));
    }

    private static CompletionStage<CountShareMembersResponse> authorizeCount(
            Access access,
            CountShareMembersRequest request,
            Function<CountShareMembersRequest, CompletionStage<CountShareMembersResponse>> handler) {
        return access.allowsOnCluster(AclOperation.CLUSTER_ACTION)
                ? handler.apply(request)
                : completedFuture(new CountShareMembersResponse(ErrorCode.CLUSTER_AUTHORIZATION_FAILED, 0));
    }

    private static CompletionStage<ShareGroupHeartbeatResponse> authorize(
            Access access,
            ShareGroupHeartbeatRequest request,
            Function<ShareGroupHeartbeatRequest, CompletionStage<ShareGroupHeartbeatResponse>> handler) {
        List<String> topics = request.subscribedTopicNames();
        if (!access.allows(READ, GROUP, request.groupId())) {
            return completedFuture(ShareHeartbeatRules.refused(access.refusal(READ, GROUP)));
        }
        if (topics != null && !topics.stream().allMatch(topic -> access.allows(DESCRIBE, TOPIC, topic))) {
            return completedFuture(ShareHeartbeatRules.refused(access.refusal(DESCRIBE, TOPIC)));
        }
        return handler.apply(request);
    }

    private static Guard<ShareGroupDescribeRequest, ShareGroupDescribeResponse> descriptionGuard() {
        return new GroupDescriptionGuard<
                ShareGroupDescribeRequest, ShareGroupDescribeResponse, ShareGroupDescribeResponse.Group>(
                ShareGroupDescribeRequest::groupIds,
                (request, ids) -> request.toBuilder().groupIds(ids).build(),
                ShareGroupDescribeResponse::groups,
                groups -> new ShareGroupDescribeResponse(0, groups),
                id -> ShareGroupCoordinator.notDescribed(id, new ApiError(ErrorCode.GROUP_AUTHORIZATION_FAILED, null)),
                ShareGroupRoutes::narrow);
    }

    private static ShareGroupDescribeResponse.Group narrow(Access access, ShareGroupDescribeResponse.Group group) {
        boolean seesAllTopics = group.members().stream()
                .flatMap(member -> member.assignment().topicPartitions().stream())
                .allMatch(topic -> access.allows(DESCRIBE, TOPIC, topic.topicName()));
        return seesAllTopics
                ? group.toBuilder()
                        .authorizedOperations(access.narrow(group.authorizedOperations(), GROUP, group.groupId()))
                        .build()
                : ShareGroupCoordinator.notDescribed(group.groupId(), GroupDescriptionGuard.HIDDEN_TOPIC);
    }
}
