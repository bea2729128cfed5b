package io.rookery.coordinator.consumer;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.classic.ClassicGroup;
import io.rookery.coordinator.classic.ClassicGroupExport;
import io.rookery.coordinator.classic.ClassicGroupType;
import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ConsumerGroupDescribeResponse;
import io.rookery.protocol.message.ConsumerGroupHeartbeatRequest;
import io.rookery.protocol.message.ConsumerGroupHeartbeatResponse;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The members of a KIP-848 group, and the rules for their requests. */
public final class ConsumerGroup implements GroupMembership {
    private static final int FIRST_COMMIT_VERSION_WITH_EPOCH = 9;

    private final GroupHost host;
    private final ConsumerGroupState group;

    /** Every member starts a fresh session. */
    ConsumerGroup(GroupHost host, GroupEpoch epoch, Map<String, ConsumerMember> members) {
        this.host = host;
        group = new ConsumerGroupState(host, epoch, members);
    }

    /** The group that a KIP-848 member's join makes of a classic one. Throws an ApiException if there can be none. */
    public static ConsumerGroup takeOver(GroupHost host, GroupMembership current, @Nullable String joiningInstanceId) {
        ClassicGroupExport classic = ClassicGroupType.INSTANCE
                .cast(current)
                .map(ClassicGroup::export)
                .orElseThrow(() -> new ApiException(
                        ErrorCode.GROUP_ID_NOT_FOUND,
                        "The group is of type %s, which takes no consumers. Use another group id."
                                .formatted(current.type().name())));
        long others = classic.members().stream()
                .filter(member -> joiningInstanceId == null
                        || !joiningInstanceId.equals(member.stored().instanceId()))
                .count();
        ConsumerHeartbeats.checkRoom((int) others, host.config().consumer());
        // The classic members stay an epoch behind, so each joins once and reports what it really owns.
        int epoch = classic.generation() + (classic.members().isEmpty() ? 0 : 1);
        return new ConsumerGroup(
                host,
                new GroupEpoch(epoch, host.clock().wallMillis()),
                GroupMigration.fromClassic(classic, host.topics()));
    }

    /**
     * The classic group that this one can become, once only classic members are left and all have their partitions.
     * Any earlier, those in an older epoch would lose theirs.
     */
    @Override
    public Optional<ClassicSnapshot> asClassic() {
        int epoch = group.epoch().number();
        for (LiveMember member : group.members.all()) {
            if (!member.isClassic() || !member.isAtTarget(epoch) || member.rebalanceDeadline != NEVER) {
                return Optional.empty();
            }
        }
        return isEmpty()
                ? Optional.empty()
                : Optional.of(GroupMigration.toClassic(
                        group, host.topics(), host.clock().wallMillis()));
    }

    /** The request has passed {@link HeartbeatRules#check}. */
    public void heartbeat(
            GroupClient client, ConsumerGroupHeartbeatRequest request, Consumer<ConsumerGroupHeartbeatResponse> reply) {
        ConsumerGroupHeartbeatResponse response = answer(client, request);
        group.whenDurable(outcome -> reply.accept(outcome == ErrorCode.NONE ? response : notStored(outcome)));
    }

    public ConsumerGroupDescribeResponse.Group describeInFull() {
        return new ConsumerGroupDescriptions(host, group).inFull();
    }

    @Override
    public ConsumerGroupType type() {
        return ConsumerGroupType.INSTANCE;
    }

    @Override
    public void join(GroupClient client, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        JoinGroupResponse response = new ClassicMemberRequests(host, group).join(client, request);
        group.whenDurable(outcome -> reply.accept(
                outcome == ErrorCode.NONE
                        ? response
                        : ClassicReplies.joinRefused(request.memberId(), ClassicReplies.afterFailedSave(outcome))));
    }

    @Override
    public void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply) {
        SyncGroupResponse response = new ClassicMemberRequests(host, group).sync(request);
        group.whenDurable(outcome -> reply.accept(
                outcome == ErrorCode.NONE
                        ? response
                        : ClassicReplies.syncRefused(ClassicReplies.afterFailedSave(outcome))));
    }

    @Override
    public ErrorCode heartbeat(HeartbeatRequest request) {
        return new ClassicMemberRequests(host, group).heartbeat(request);
    }

    @Override
    public void leave(List<LeaveGroupRequest.Member> members, Consumer<List<ErrorCode>> reply) {
        List<ErrorCode> errors = members.stream().map(this::leave).toList();
        group.whenDurable(outcome -> reply.accept(
                outcome == ErrorCode.NONE
                        ? errors
                        : Collections.nCopies(errors.size(), notStored(outcome).errorCode())));
    }

    @Override
    public ErrorCode admitCommit(OffsetCommitRequest request, int version) {
        int epoch = request.generationIdOrMemberEpoch();
        ErrorCode error = group.members.identify(request.memberId(), request.groupInstanceId());
        if (error != ErrorCode.NONE) {
            return error;
        }
        LiveMember member = group.members.get(request.memberId());
        if (!member.isClassic() && version < FIRST_COMMIT_VERSION_WITH_EPOCH) {
            return ErrorCode.UNSUPPORTED_VERSION;
        }
        // A commit may cross the answer that raises the epoch. That is harmless for partitions that the member kept.
        boolean crossed = epoch > 0 && epoch == member.assignment().previousEpoch() && isAllAssigned(request, member);
        return crossed ? ErrorCode.NONE : checkEpoch(member, epoch);
    }

    @Override
    public ErrorCode admitFetch(@Nullable String memberId, int memberEpoch) {
        if ((memberId == null || memberId.isEmpty()) && memberEpoch < 0) {
            return ErrorCode.NONE;
        }
        return Optional.ofNullable(memberId)
                .flatMap(group.members::find)
                .map(member -> checkEpoch(member, memberEpoch))
                .orElse(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Override
    public boolean isEmpty() {
        return group.members.isEmpty();
    }

    @Override
    public long weight() {
        return group.members.all().stream().mapToLong(LiveMember::weight).sum();
    }

    @Override
    public boolean isStable() {
        return new ConsumerGroupDescriptions(host, group).isStable();
    }

    @Override
    public long emptySinceMillis() {
        return group.epoch().sinceMillis();
    }

    @Override
    public Optional<Set<String>> subscribedTopics() {
        Set<String> names = new HashSet<>();
        group.topicsBySubscription().forEach((subscription, topics) -> {
            names.addAll(subscription.topics());
            topics.forEach(topic -> names.add(topic.name()));
        });
        return Optional.of(names);
    }

    @Override
    public ListGroupsResponse.Group summary() {
        return new ConsumerGroupDescriptions(host, group).summary();
    }

    @Override
    public DescribeGroupsResponse.Group describe() {
        return new ConsumerGroupDescriptions(host, group).asClassic();
    }

    @Override
    public void onTime() {
        long nowMillis = host.clock().monotonicMillis();
        long next = NEVER;
        for (LiveMember member : List.copyOf(group.members.all())) {
            if (member.sessionDeadline <= nowMillis) {
                group.remove(member, "sent no heartbeat for its session time-out");
            } else if (member.rebalanceDeadline <= nowMillis) {
                group.remove(member, "did not follow its assignment within its rebalance time-out");
            } else {
                next = Math.min(next, Math.min(member.sessionDeadline, member.rebalanceDeadline));
            }
        }
        host.wakeBy(next);
        group.whenDurable(outcome -> {});
    }

    /** Requests wait here only for the log, which answers them itself. */
    @Override
    public void dissolve(ErrorCode reason) {}

    private ConsumerGroupHeartbeatResponse answer(GroupClient client, ConsumerGroupHeartbeatRequest request) {
        try {
            return new ConsumerHeartbeats(host, group).answer(client, request);
        } catch (ApiException refusal) {
            return HeartbeatRules.refused(refusal.error());
        }
    }

    private ErrorCode leave(LeaveGroupRequest.Member leaver) {
        String memberId = group.members.idOf(leaver);
        ErrorCode error = group.members.identify(memberId, leaver.groupInstanceId());
        if (error == ErrorCode.NONE) {
            group.remove(group.members.get(memberId), "left");
        }
        return error;
    }

    private boolean isAllAssigned(OffsetCommitRequest request, LiveMember member) {
        List<TopicPartition> partitions = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> new TopicPartition(topic.name(), partition.partitionIndex())))
                .toList();
        return GroupMigration.byId(partitions, host.topics())
                .minus(member.assignment().assigned())
                .isEmpty();
    }

    private static ErrorCode checkEpoch(LiveMember member, int epoch) {
        if (epoch == member.assignment().epoch()) {
            return ErrorCode.NONE;
        }
        return member.isClassic() ? ErrorCode.ILLEGAL_GENERATION : ErrorCode.STALE_MEMBER_EPOCH;
    }

    private static ConsumerGroupHeartbeatResponse notStored(ErrorCode outcome) {
        return HeartbeatRules.refused(GroupHost.notStored(outcome));
    }
}
