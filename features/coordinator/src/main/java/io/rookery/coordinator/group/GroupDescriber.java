package io.rookery.coordinator.group;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** What tools are told of a partition's groups. */
final class GroupDescriber {
    private GroupDescriber() {}

    static ListGroupsResponse list(GroupShard groups, ListGroupsRequest request) {
        Predicate<String> states = filter(request.statesFilter());
        Predicate<String> types = filter(request.typesFilter());
        return ListGroupsResponse.builder()
                .groups(groups.all().stream()
                        .map(group -> group.members().summary())
                        .filter(group -> states.test(group.groupState()) && types.test(group.groupType()))
                        .toList())
                .build();
    }

    /** A partition that this broker does not lead has nothing to list, but one that it cannot read yet may have. */
    static ListGroupsResponse notListed(ErrorCode reason) {
        return new ListGroupsResponse(0, reason == ErrorCode.NOT_COORDINATOR ? ErrorCode.NONE : reason, List.of());
    }

    static ListGroupsResponse merge(List<ListGroupsResponse> parts) {
        return new ListGroupsResponse(
                0,
                parts.stream()
                        .map(ListGroupsResponse::errorCode)
                        .filter(error -> error != ErrorCode.NONE)
                        .findFirst()
                        .orElse(ErrorCode.NONE),
                parts.stream().flatMap(part -> part.groups().stream()).toList());
    }

    static DescribeGroupsResponse.Group describe(GroupShard groups, String groupId) {
        return groups.find(groupId)
                .map(group -> group.members().describe())
                .orElseGet(() -> DescribeGroupsResponse.Group.builder()
                        .groupId(groupId)
                        .groupState("Dead")
                        .build());
    }

    static DescribeGroupsResponse.Group notDescribed(String groupId, ErrorCode error) {
        return DescribeGroupsResponse.Group.builder()
                .groupId(groupId)
                .errorCode(error)
                .build();
    }

    private static Predicate<String> filter(List<String> wanted) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        wanted.forEach(name -> names.add(name.strip()));
        return name -> names.isEmpty() || names.contains(name);
    }
}
