package io.rookery.coordinator.group;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.GroupConfig;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.LeaveGroupResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The requests by which classic clients become, stay and cease to be members, of a group of any type. */
record ClassicGroupRequests(GroupShard groups) {
    private static final int FIRST_BATCHED_LEAVE = 3;

    void join(GroupClient client, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        ErrorCode error = check(request);
        long weight = HeapSizes.MEMBER + HeapSizes.ofProtocols(request.protocols());
        if (error == ErrorCode.NONE
                && !groups.hasRoom(request.groupId(), !request.memberId().isEmpty(), weight)) {
            error = ErrorCode.GROUP_MAX_SIZE_REACHED;
        }
        if (error == ErrorCode.NONE) {
            Group group = groups.findOrCreate(request.groupId());
            group.joinable().join(client, request, reply);
            group.weighMembers();
        } else {
            reply.accept(ClassicReplies.joinRefused(request.memberId(), error));
        }
    }

    void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply) {
        long weight = request.assignments().stream()
                .mapToLong(each -> each.assignment().size())
                .sum();
        groups.find(request.groupId())
                .ifPresentOrElse(
                        group -> {
                            if (groups.hasRoom(request.groupId(), true, weight)) {
                                group.members().sync(request, reply);
                            } else {
                                reply.accept(ClassicReplies.syncRefused(ErrorCode.GROUP_MAX_SIZE_REACHED));
                            }
                        },
                        () -> reply.accept(ClassicReplies.syncRefused(ErrorCode.UNKNOWN_MEMBER_ID)));
    }

    ErrorCode heartbeat(HeartbeatRequest request) {
        return groups.find(request.groupId())
                .map(group -> group.heartbeat(request))
                .orElse(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    void leave(LeaveGroupRequest request, int version, Consumer<LeaveGroupResponse> reply) {
        boolean batched = version >= FIRST_BATCHED_LEAVE;
        List<LeaveGroupRequest.Member> members =
                batched ? request.members() : List.of(new LeaveGroupRequest.Member(request.memberId(), null, null));
        Consumer<List<ErrorCode>> answer = errors -> reply.accept(new LeaveGroupResponse(
                0,
                batched ? ErrorCode.NONE : errors.get(0),
                IntStream.range(0, members.size())
                        .mapToObj(i -> new LeaveGroupResponse.Member(
                                members.get(i).memberId(), members.get(i).groupInstanceId(), errors.get(i)))
                        .toList()));
        groups.find(request.groupId())
                .ifPresentOrElse(
                        group -> {
                            group.members().leave(members, answer);
                            group.weighMembers();
                        },
                        () -> answer.accept(Collections.nCopies(members.size(), ErrorCode.UNKNOWN_MEMBER_ID)));
    }

    private ErrorCode check(JoinGroupRequest request) {
        GroupConfig.Classic config = groups.context.config().classic();
        if (request.sessionTimeoutMs() < config.minSessionMillis()
                || request.sessionTimeoutMs() > config.maxSessionMillis()) {
            return ErrorCode.INVALID_SESSION_TIMEOUT;
        }
        Optional<Group> group = groups.find(request.groupId());
        if (group.isEmpty() && !request.memberId().isEmpty()) {
            return ErrorCode.UNKNOWN_MEMBER_ID;
        }
        if (group.isPresent() && group.get().deleting) {
            return ErrorCode.COORDINATOR_NOT_AVAILABLE;
        }
        return request.protocolType().isEmpty() || request.protocols().isEmpty()
                ? ErrorCode.INCONSISTENT_GROUP_PROTOCOL
                : ErrorCode.NONE;
    }
}
