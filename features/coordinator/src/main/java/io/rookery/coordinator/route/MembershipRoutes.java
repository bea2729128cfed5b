package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.Route;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.HeartbeatResponse;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.LeaveGroupResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The requests by which clients become, stay and cease to be members of a group. */
record MembershipRoutes(GroupCoordinator groups) {
    List<Route> all() {
        return List.of(
                Route.of(Api.JOIN_GROUP, JoinGroupRequest.class)
                        .allowedIf(
                                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                                request -> JoinGroupResponse.builder()
                                        .errorCode(GROUP_AUTHORIZATION_FAILED)
                                        .build())
                        .notAudited()
                        .handledBy((caller, request) -> groups.joinGroup(GroupClient.of(caller), request)),
                Route.of(Api.SYNC_GROUP, SyncGroupRequest.class)
                        .allowedIf(
                                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                                request -> SyncGroupResponse.builder()
                                        .errorCode(GROUP_AUTHORIZATION_FAILED)
                                        .build())
                        .notAudited()
                        .handledBy((caller, request) -> groups.syncGroup(request)),
                Route.of(Api.HEARTBEAT, HeartbeatRequest.class)
                        .allowedIf(
                                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                                request -> new HeartbeatResponse(0, GROUP_AUTHORIZATION_FAILED))
                        .notAudited()
                        .handledBy((caller, request) -> groups.heartbeat(request)),
                Route.of(Api.LEAVE_GROUP, LeaveGroupRequest.class)
                        .allowedIf(
                                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                                request -> new LeaveGroupResponse(0, GROUP_AUTHORIZATION_FAILED, List.of()))
                        .notAudited()
                        .handledBy((caller, request) -> groups.leaveGroup(GroupClient.of(caller), request)),
                Route.of(Api.CONSUMER_GROUP_HEARTBEAT, ConsumerGroupHeartbeatRequest.class)
                        .guardedBy(MembershipRoutes::authorize)
                        .notAudited()
                        .handledBy((caller, request) -> groups.consumerGroupHeartbeat(GroupClient.of(caller), request))
                        .behindFeatureSwitch());
    }

    /** What a pattern matches is for the coordinator to filter, with the member's rights. */
    private static CompletionStage<ConsumerGroupHeartbeatResponse> authorize(
            Access access,
            ConsumerGroupHeartbeatRequest request,
            Function<ConsumerGroupHeartbeatRequest, CompletionStage<ConsumerGroupHeartbeatResponse>> handler) {
        var refusal = ConsumerGroupHeartbeatResponse.builder();
        List<String> topics = request.subscribedTopicNames();
        if (!access.allows(READ, GROUP, request.groupId())) {
            refusal.errorCode(GROUP_AUTHORIZATION_FAILED).errorMessage(access.lacks(READ, GROUP));
        } else if (topics != null && !topics.stream().allMatch(topic -> access.allows(DESCRIBE, TOPIC, topic))) {
            refusal.errorCode(TOPIC_AUTHORIZATION_FAILED).errorMessage(access.lacks(DESCRIBE, TOPIC));
        } else {
            return handler.apply(request);
        }
        return completedFuture(refusal.build());
    }
}
