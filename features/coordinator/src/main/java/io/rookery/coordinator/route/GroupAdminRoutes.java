package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DELETE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;

import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.AuthorizedOperations;
import io.rookery.api.route.Guard;
import io.rookery.api.route.Route;
import io.rookery.coordinator.group.GroupCoordinator;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ConsumerGroupDescribeRequest;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.DeleteGroupsRequest;
import io.rookery.protocol.message.DeleteGroupsResponse;
import io.rookery.protocol.message.DescribeGroupsRequest;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Listing, describing and deleting groups. */
record GroupAdminRoutes(GroupCoordinator groups, FeatureState features) {
    private static final int FIRST_DESCRIBE_WITH_NOT_FOUND = 6;

    List<Route> all() {
        return List.of(
                Route.of(Api.LIST_GROUPS, ListGroupsRequest.class)
                        .guardedBy(GroupAdminRoutes::authorizeList)
                        .notAudited()
                        .handledBy((caller, request) -> groups.listGroups(request)),
                Route.of(Api.DESCRIBE_GROUPS, DescribeGroupsRequest.class)
                        .guardedBy(classicGuard())
                        .notAudited()
                        .handledBy((caller, request) ->
                                describe(request).thenApply(response -> withNotFound(caller.version(), response))),
                Route.of(Api.CONSUMER_GROUP_DESCRIBE, ConsumerGroupDescribeRequest.class)
                        .guardedBy(consumerGuard())
                        .notAudited()
                        .handledBy((caller, request) -> describe(request))
                        .behindFeatureSwitch(),
                Route.of(Api.DELETE_GROUPS, DeleteGroupsRequest.class)
                        .guardedBy(GroupAdminRoutes::authorizeDeletion)
                        .auditedBy((request, response) -> deletedGroups(response))
                        .handledBy((caller, request) -> groups.deleteGroups(request)));
    }

    private CompletionStage<DescribeGroupsResponse> describe(DescribeGroupsRequest request) {
        int operations = AuthorizedOperations.onGroup(request.includeAuthorizedOperations(), features.areOn());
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

    /** Earlier versions describe a group that does not exist as dead, without an error. */
    private static DescribeGroupsResponse withNotFound(int version, DescribeGroupsResponse response) {
        return new DescribeGroupsResponse(
                0,
                AuthorizedItems.each(
                        response.groups(),
                        group -> version >= FIRST_DESCRIBE_WITH_NOT_FOUND
                                        && group.groupState().equals("Dead")
                                ? group.toBuilder()
                                        .errorCode(ErrorCode.GROUP_ID_NOT_FOUND)
                                        .errorMessage("There is no classic group with this id.")
                                        .build()
                                : group));
    }

    private CompletionStage<ConsumerGroupDescribeResponse> describe(ConsumerGroupDescribeRequest request) {
        int operations = AuthorizedOperations.onGroup(request.includeAuthorizedOperations(), features.areOn());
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

    private static CompletionStage<ListGroupsResponse> authorizeList(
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

    private static Guard<DescribeGroupsRequest, DescribeGroupsResponse> classicGuard() {
        return new GroupDescriptionGuard<DescribeGroupsRequest, DescribeGroupsResponse, DescribeGroupsResponse.Group>(
                DescribeGroupsRequest::groups,
                (request, ids) -> request.toBuilder().groups(ids).build(),
                DescribeGroupsResponse::groups,
                groups -> new DescribeGroupsResponse(0, groups),
                id -> DescribeGroupsResponse.Group.builder()
                        .groupId(id)
                        .errorCode(GROUP_AUTHORIZATION_FAILED)
                        .build(),
                GroupAdminRoutes::narrow);
    }

    private static Guard<ConsumerGroupDescribeRequest, ConsumerGroupDescribeResponse> consumerGuard() {
        return new GroupDescriptionGuard<
                ConsumerGroupDescribeRequest, ConsumerGroupDescribeResponse, ConsumerGroupDescribeResponse.Group>(
                ConsumerGroupDescribeRequest::groupIds,
                (request, ids) -> request.toBuilder().groupIds(ids).build(),
                ConsumerGroupDescribeResponse::groups,
                groups -> new ConsumerGroupDescribeResponse(0, groups),
                id -> ConsumerGroupDescribeResponse.Group.builder()
                        .groupId(id)
                        .errorCode(GROUP_AUTHORIZATION_FAILED)
                        .build(),
                GroupAdminRoutes::narrow);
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
                        .errorCode(GroupDescriptionGuard.HIDDEN_TOPIC.code())
                        .errorMessage(GroupDescriptionGuard.HIDDEN_TOPIC.message())
                        .build();
    }

    private static CompletionStage<DeleteGroupsResponse> authorizeDeletion(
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
                                id -> new DeleteGroupsResponse.Result(id, GROUP_AUTHORIZATION_FAILED, null))));
    }

    private static Stream<AuditEntry> deletedGroups(DeleteGroupsResponse response) {
        return response.results().stream().map(group -> AuditEntry.of(group.errorCode(), "group", group.groupId()));
    }
}
