package io.rookery.queues.group;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.ShareGroupDescribeResponse;
import io.rookery.protocol.message.ShareGroupHeartbeatRequest;
import io.rookery.protocol.message.ShareGroupHeartbeatResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A share group as the coordinator holds it. Other protocols' requests get the answers that Kafka gives. */
final class ShareGroup implements GroupMembership {
    private final ShareGroupType type;
    private final GroupHost host;
    private final ShareGroupState group;

    ShareGroup(ShareGroupType type, GroupHost host, ShareGroupState group) {
        this.type = type;
        this.host = host;
        this.group = group;
    }

    /** The request has passed {@link ShareHeartbeatRules#check}. */
    void heartbeat(
            GroupClient client, ShareGroupHeartbeatRequest request, Consumer<ShareGroupHeartbeatResponse> reply) {
        ShareGroupHeartbeatResponse response = answer(client, request);
        group.whenDurable(outcome -> {
            if (outcome == ErrorCode.NONE) {
                group.startPartitions();
                reply.accept(response);
            } else {
                reply.accept(ShareHeartbeatRules.refused(GroupHost.notStored(outcome)));
            }
        });
    }

    /**
     * Runs work on the group's state in its partitions. The topics are forgotten first, so that however far the work
     * gets, no member is given one of their partitions before that has been started again.
     */
    void changeState(Predicate<Uuid> losingState, Supplier<CompletionStage<?>> work, Consumer<ApiError> then) {
        group.starter.forget(losingState);
        group.whenDurable(outcome -> {
            if (outcome == ErrorCode.NONE) {
                host.await(work, then);
            } else {
                then.accept(GroupHost.notStored(outcome));
            }
        });
    }

    ShareGroupDescribeResponse.Group describeInFull() {
        return ShareGroupDescribeResponse.Group.builder()
                .groupId(host.groupId())
                .groupState(state())
                .groupEpoch(group.epoch().number())
                .assignmentEpoch(group.targetEpoch())
                .assignorName(ShareAssignor.NAME)
                .members(group.members().stream().map(this::describe).toList())
                .build();
    }

    @Override
    public ShareGroupType type() {
        return type;
    }

    @Override
    public void join(GroupClient client, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        reply.accept(ClassicReplies.joinRefused(request.memberId(), ErrorCode.INCONSISTENT_GROUP_PROTOCOL));
    }

    @Override
    public void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply) {
        reply.accept(ClassicReplies.syncRefused(ErrorCode.INCONSISTENT_GROUP_PROTOCOL));
    }

    @Override
    public ErrorCode heartbeat(HeartbeatRequest request) {
        return ErrorCode.UNKNOWN_MEMBER_ID;
    }

    @Override
    public void leave(List<LeaveGroupRequest.Member> members, Consumer<List<ErrorCode>> reply) {
        reply.accept(Collections.nCopies(members.size(), ErrorCode.UNKNOWN_MEMBER_ID));
    }

    @Override
    public ErrorCode admitCommit(OffsetCommitRequest request, int version) {
        return ErrorCode.GROUP_ID_NOT_FOUND;
    }

    @Override
    public boolean isEmpty() {
        return group.members().isEmpty();
    }

    @Override
    public long weight() {
        return group.starter.weight()
                + group.members().stream().mapToLong(LiveShareMember::weight).sum();
    }

    @Override
    public long emptySinceMillis() {
        return group.epoch().sinceMillis();
    }

    /** Its members need no committed offsets. */
    @Override
    public Optional<Set<String>> subscribedTopics() {
        return Optional.of(Set.of());
    }

    @Override
    public boolean isStable() {
        return true;
    }

    @Override
    public ListGroupsResponse.Group summary() {
        return new ListGroupsResponse.Group(host.groupId(), type.name(), state(), type.name());
    }

    /** To tools that know only classic groups, it does not exist. */
    @Override
    public DescribeGroupsResponse.Group describe() {
        return DescribeGroupsResponse.Group.builder()
                .groupId(host.groupId())
                .groupState("Dead")
                .build();
    }

    @Override
    public void onTime() {
        long nowMillis = host.clock().monotonicMillis();
        long next = NEVER;
        for (LiveShareMember member : List.copyOf(group.members())) {
            if (member.sessionDeadline <= nowMillis) {
                group.remove(member, "sent no heartbeat for its session time-out");
            } else {
                next = Math.min(next, member.sessionDeadline);
            }
        }
        host.wakeBy(next);
        group.whenDurable(outcome -> {});
    }

    @Override
    public void deleteState(Consumer<ApiError> then) {
        changeState(topicId -> true, () -> type.states().delete(host.groupId()), then);
    }

    /** Requests wait here only for the log and for work, which answer them themselves. */
    @Override
    public void dissolve(ErrorCode reason) {
        group.dissolve();
    }

    private ShareGroupHeartbeatResponse answer(GroupClient client, ShareGroupHeartbeatRequest request) {
        try {
            return new ShareHeartbeats(host, group).answer(client, request);
        } catch (ApiException refusal) {
            return ShareHeartbeatRules.refused(refusal.error());
        }
    }

    private String state() {
        return isEmpty() ? EMPTY : "Stable";
    }

    private ShareGroupDescribeResponse.Member describe(LiveShareMember member) {
        ShareMember stored = member.stored;
        List<ShareGroupDescribeResponse.Topic> topics = stored
                .assigned()
                .byTopic((id, indexes) -> host.topics()
                        .withId(id)
                        .map(topic -> new ShareGroupDescribeResponse.Topic(id, topic.name(), indexes)))
                .stream()
                .flatMap(Optional::stream)
                .toList();
        return new ShareGroupDescribeResponse.Member(
                member.id,
                stored.rackId(),
                stored.epoch(),
                stored.clientId(),
                stored.clientHost(),
                stored.topics(),
                new ShareGroupDescribeResponse.Assignment(topics));
    }
}
