package io.rookery.coordinator.route;

import io.rookery.api.route.AuthorizedOperations;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Rights;
import io.rookery.broker.router.Router;
import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ConsumerGroupDescribeRequest;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetDeleteRequest;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.SyncGroupRequest;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;

/** Hands each request about groups to the coordinator. */
record MembershipRoutes(GroupCoordinator groups, BooleanSupplier consumerProtocolIsOn) {
    void addTo(Router router) {
        router.add(
                Api.JOIN_GROUP, JoinGroupRequest.class, (caller, request) -> groups.joinGroup(client(caller), request));
        router.add(Api.SYNC_GROUP, SyncGroupRequest.class, (caller, request) -> groups.syncGroup(request));
        router.add(Api.HEARTBEAT, HeartbeatRequest.class, (caller, request) -> groups.heartbeat(request));
        router.add(
                Api.LEAVE_GROUP,
                LeaveGroupRequest.class,
                (caller, request) -> groups.leaveGroup(client(caller), request));
        router.add(
                Api.OFFSET_COMMIT,
                OffsetCommitRequest.class,
                (caller, request) -> groups.offsetCommit(client(caller), request));
        router.add(
                Api.OFFSET_FETCH,
                OffsetFetchRequest.class,
                (caller, request) -> groups.offsetFetch(client(caller), request));
        router.add(Api.OFFSET_DELETE, OffsetDeleteRequest.class, (caller, request) -> groups.offsetDelete(request));
        router.add(Api.DELETE_GROUPS, DeleteGroupsRequest.class, (caller, request) -> groups.deleteGroups(request));
        router.add(Api.LIST_GROUPS, ListGroupsRequest.class, (caller, request) -> groups.listGroups(request));
        router.add(Api.DESCRIBE_GROUPS, DescribeGroupsRequest.class, (caller, request) -> describe(request));
        router.addWhile(
                consumerProtocolIsOn,
                Api.CONSUMER_GROUP_HEARTBEAT,
                ConsumerGroupHeartbeatRequest.class,
                (caller, request) -> groups.consumerGroupHeartbeat(client(caller), request));
        router.addWhile(
                consumerProtocolIsOn,
                Api.CONSUMER_GROUP_DESCRIBE,
                ConsumerGroupDescribeRequest.class,
                (caller, request) -> describe(request));
    }

    private CompletionStage<DescribeGroupsResponse> describe(DescribeGroupsRequest request) {
        int operations = AuthorizedOperations.onGroup(request.includeAuthorizedOperations());
        return groups.describeGroups(request)
                .thenApply(response -> new DescribeGroupsResponse(
                        0,
                        response.groups().stream()
                                .map(group -> group.errorCode() == ErrorCode.NONE
                                        ? group.toBuilder()
                                                .authorizedOperations(operations)
                                                .build()
                                        : group)
                                .toList()));
    }

    private CompletionStage<ConsumerGroupDescribeResponse> describe(ConsumerGroupDescribeRequest request) {
        int operations = AuthorizedOperations.onGroup(request.includeAuthorizedOperations());
        return groups.consumerGroupDescribe(request)
                .thenApply(response -> new ConsumerGroupDescribeResponse(
                        0,
                        response.groups().stream()
                                .map(group -> group.errorCode() == ErrorCode.NONE
                                        ? group.toBuilder()
                                                .authorizedOperations(operations)
                                                .build()
                                        : group)
                                .toList()));
    }

    private static GroupClient client(Caller caller) {
        Rights rights = caller.rights();
        return new GroupClient(
                caller.clientId(),
                "/" + caller.host(),
                caller.version(),
                rights == null ? GroupClient.ALL_TOPICS : rights.onTopics(AclOperation.DESCRIBE));
    }
}
