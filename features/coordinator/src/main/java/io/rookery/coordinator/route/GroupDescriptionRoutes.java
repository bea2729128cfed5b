package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DELETE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.READ;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.broker.access.Guards;
import io.rookery.broker.coordinator.FindCoordinatorGuard;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ConsumerGroupDescribeRequest;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.DeleteGroupsResponse;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.HeartbeatResponse;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.LeaveGroupResponse;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Guards the membership of groups, and the looking at and deleting of them. */
final class GroupDescriptionRoutes {
    private GroupDescriptionRoutes() {}

    static void addTo(Guards guards) {
        guards.require(
                Api.JOIN_GROUP,
                JoinGroupRequest.class,
                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                request -> JoinGroupResponse.builder()
                        .errorCode(GROUP_AUTHORIZATION_FAILED)
                        .build());
        guards.require(
                Api.SYNC_GROUP,
                SyncGroupRequest.class,
                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                request -> SyncGroupResponse.builder()
                        .errorCode(GROUP_AUTHORIZATION_FAILED)
                        .build());
        guards.require(
                Api.HEARTBEAT,
                HeartbeatRequest.class,
                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                request -> new HeartbeatResponse(0, GROUP_AUTHORIZATION_FAILED));
        guards.require(
                Api.LEAVE_GROUP,
                LeaveGroupRequest.class,
                (access, request) -> access.allows(READ, GROUP, request.groupId()),
                request -> new LeaveGroupResponse(0, GROUP_AUTHORIZATION_FAILED, List.of()));
        guards.add(Api.CONSUMER_GROUP_HEARTBEAT, ConsumerGroupHeartbeatRequest.class, GroupDescriptionRoutes::heartbeat);
        guards.add(Api.LIST_GROUPS, ListGroupsRequest.class, GroupDescriptionRoutes::list);
        guards.add(Api.DESCRIBE_GROUPS, DescribeGroupsRequest.class, GroupDescriptionRoutes::describeClassic);
        guards.add(Api.CONSUMER_GROUP_DESCRIBE, ConsumerGroupDescribeRequest.class, GroupDescriptionRoutes::describe);
        guards.add(Api.DELETE_GROUPS, DeleteGroupsRequest.class, GroupDescriptionRoutes::delete);
        guards.add(Api.FIND_COORDINATOR, FindCoordinatorRequest.class, new FindCoordinatorGuard());
    }

    /** What a pattern matches is for the coordinator to filter, with the member's rights. */
    private static CompletionStage<ConsumerGroupHeartbeatResponse> heartbeat(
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

    private static CompletionStage<ListGroupsResponse> list(
            Access access,
            ListGroupsRequest request,
            Function<ListGroupsRequest, CompletionStage<ListGroupsResponse>> handler) {
        return handler.apply(request)
                .thenApply(response -> response.toBuilder()
                        .groups(response.groups().stream()
                                .filter(group -> access.holdsOnCluster(DESCRIBE)
                                        || access.holds(DESCRIBE, GROUP, group.groupId()))
                                .toList())
                        .build());
    }

    private static CompletionStage<DescribeGroupsResponse> describeClassic(
            Access access,
            DescribeGroupsRequest request,
            Function<DescribeGroupsRequest, CompletionStage<DescribeGroupsResponse>> handler) {
        var groups = AuthorizedItems.of(request.groups(), id -> access.allows(DESCRIBE, GROUP, id));
        var refused = DescribeGroupsResponse.Group.builder().errorCode(GROUP_AUTHORIZATION_FAILED);
        return groups.serve(
                allowed -> handler.apply(request.toBuilder().groups(allowed).build())
                        .thenApply(response -> new DescribeGroupsResponse(
                                0, AuthorizedItems.each(response.groups(), group -> narrow(access, group)))),
                DescribeGroupsResponse.DEFAULT,
                response -> new DescribeGroupsResponse(
                        0,
                        groups.withRefusals(
                                response.groups(), id -> refused.groupId(id).build())));
    }

    private static CompletionStage<ConsumerGroupDescribeResponse> describe(
            Access access,
            ConsumerGroupDescribeRequest request,
            Function<ConsumerGroupDescribeRequest, CompletionStage<ConsumerGroupDescribeResponse>> handler) {
        var groups = AuthorizedItems.of(request.groupIds(), id -> access.allows(DESCRIBE, GROUP, id));
        var refused = ConsumerGroupDescribeResponse.Group.builder().errorCode(GROUP_AUTHORIZATION_FAILED);
        return groups.serve(
                allowed -> handler.apply(request.toBuilder().groupIds(allowed).build())
                        .thenApply(response -> new ConsumerGroupDescribeResponse(
                                0, AuthorizedItems.each(response.groups(), group -> narrow(access, group)))),
                ConsumerGroupDescribeResponse.DEFAULT,
                response -> new ConsumerGroupDescribeResponse(
                        0,
                        groups.withRefusals(
                                response.groups(), id -> refused.groupId(id).build())));
    }

    private static DescribeGroupsResponse.Group narrow(Access access, DescribeGroupsResponse.Group group) {
        return group.toBuilder()
                .authorizedOperations(access.narrow(group.authorizedOperations(), GROUP, group.groupId()))
                .build();
    }

    private static ConsumerGroupDescribeResponse.Group narrow(
            Access access, ConsumerGroupDescribeResponse.Group group) {
        boolean seesAllTopics = group.members().stream()
                .flatMap(member -> Stream.of(member.assignment(), member.targetAssignment()))
                .flatMap(assignment -> assignment.topicPartitions().stream())
                .allMatch(topic -> access.allows(DESCRIBE, TOPIC, topic.topicName()));
        return seesAllTopics
                ? group.toBuilder()
                        .authorizedOperations(access.narrow(group.authorizedOperations(), GROUP, group.groupId()))
                        .build()
                : ConsumerGroupDescribeResponse.Group.builder()
                        .groupId(group.groupId())
                        .errorCode(TOPIC_AUTHORIZATION_FAILED)
                        .errorMessage("The group reads a topic that you may not describe. Ask for an ACL.")
                        .build();
    }

    private static CompletionStage<DeleteGroupsResponse> delete(
            Access access,
            DeleteGroupsRequest request,
            Function<DeleteGroupsRequest, CompletionStage<DeleteGroupsResponse>> handler) {
        var groups = AuthorizedItems.of(request.groupsNames(), id -> access.allows(DELETE, GROUP, id));
        return groups.serve(
                allowed -> handler.apply(new DeleteGroupsRequest(allowed)),
                DeleteGroupsResponse.DEFAULT,
                response -> new DeleteGroupsResponse(
                        0,
                        groups.withRefusals(
                                response.results(),
                                id -> new DeleteGroupsResponse.Result(id, GROUP_AUTHORIZATION_FAILED))));
    }
}
