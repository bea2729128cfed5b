package io.rookery.coordinator.consumer;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.classic.ClassicGroupExport;
import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.GroupEpoch;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.protocol.ApiError;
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
    private final ConsumerGroupState roster;

    /** Every member starts a fresh session. */
    public ConsumerGroup(GroupHost host, GroupEpoch epoch, Map<String, ConsumerMember> members) {
        this.host = host;
        roster = new ConsumerGroupState(host, epoch, members);
    }

    /** The group that a KIP-848 member's join makes of a classic one. Throws an ApiException if there can be none. */
    public static ConsumerGroup takeOver(
            GroupHost host, ClassicGroupExport classic, @Nullable String joiningInstanceId) {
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
    public Optional<ClassicSnapshot> asClassic() {
        int epoch = roster.epoch().number();
        for (LiveMember seat : roster.seats.all()) {
            if (!seat.isClassic() || !seat.isAtTarget(epoch) || seat.rebalanceDeadline != NEVER) {
                return Optional.empty();
            }
        }
        return isEmpty()
                ? Optional.empty()
                : Optional.of(GroupMigration.toClassic(
                        roster, host.topics(), host.clock().wallMillis()));
    }

    /** The request has passed {@link HeartbeatRules#check}. */
    public void heartbeat(
            GroupClient client, ConsumerGroupHeartbeatRequest request, Consumer<ConsumerGroupHeartbeatResponse> reply) {
        ConsumerGroupHeartbeatResponse response = answer(client, request);
        roster.whenDurable(outcome -> reply.accept(outcome == ErrorCode.NONE ? response : notStored(outcome)));
    }

    public ConsumerGroupDescribeResponse.Group describeInFull() {
        return new ConsumerGroupDescriptions(host, roster).inFull();
    }

    @Override
    public void join(GroupClient client, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        JoinGroupResponse response = new ClassicMemberRequests(host, roster).join(client, request);
        roster.whenDurable(outcome -> reply.accept(
                outcome == ErrorCode.NONE
                        ? response
                        : ClassicReplies.joinRefused(request.memberId(), ClassicReplies.afterFailedSave(outcome))));
    }

    @Override
    public void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply) {
        SyncGroupResponse response = new ClassicMemberRequests(host, roster).sync(request);
        roster.whenDurable(outcome -> reply.accept(
                outcome == ErrorCode.NONE
                        ? response
                        : ClassicReplies.syncRefused(ClassicReplies.afterFailedSave(outcome))));
    }

    @Override
    public ErrorCode heartbeat(HeartbeatRequest request) {
        return new ClassicMemberRequests(host, roster).heartbeat(request);
    }

    @Override
    public void leave(List<LeaveGroupRequest.Member> members, Consumer<List<ErrorCode>> reply) {
        List<ErrorCode> errors = members.stream().map(this::leave).toList();
        roster.whenDurable(outcome -> reply.accept(
                outcome == ErrorCode.NONE
                        ? errors
                        : Collections.nCopies(errors.size(), notStored(outcome).errorCode())));
    }

    @Override
    public ErrorCode admitCommit(OffsetCommitRequest request, int version) {
        int epoch = request.generationIdOrMemberEpoch();
        ErrorCode error = roster.seats.identify(request.memberId(), request.groupInstanceId());
        if (error != ErrorCode.NONE) {
            return error;
        }
        LiveMember seat = roster.seats.get(request.memberId());
        if (!seat.isClassic() && version < FIRST_COMMIT_VERSION_WITH_EPOCH) {
            return ErrorCode.UNSUPPORTED_VERSION;
        }
        // A commit may cross the answer that raises the epoch. That is harmless for partitions that the member kept.
        boolean crossed = epoch > 0 && epoch == seat.holding().previousEpoch() && isAllAssigned(request, seat);
        return crossed ? ErrorCode.NONE : checkEpoch(seat, epoch);
    }

    @Override
    public ErrorCode admitFetch(@Nullable String memberId, int memberEpoch) {
        if ((memberId == null || memberId.isEmpty()) && memberEpoch < 0) {
            return ErrorCode.NONE;
        }
        return Optional.ofNullable(memberId)
                .flatMap(roster.seats::find)
                .map(seat -> checkEpoch(seat, memberEpoch))
                .orElse(ErrorCode.UNKNOWN_MEMBER_ID);
    }

    @Override
    public boolean isEmpty() {
        return roster.seats.isEmpty();
    }

    @Override
    public long weight() {
        return roster.seats.all().stream().mapToLong(LiveMember::weight).sum();
    }

    @Override
    public boolean isStable() {
        return new ConsumerGroupDescriptions(host, roster).isStable();
    }

    @Override
    public long emptySinceMillis() {
        return roster.epoch().sinceMillis();
    }

    @Override
    public Optional<Set<String>> subscribedTopics() {
        Set<String> names = new HashSet<>();
        roster.topicsBySubscription().forEach((subscription, topics) -> {
            names.addAll(subscription.topics());
            topics.forEach(topic -> names.add(topic.name()));
        });
        return Optional.of(names);
    }

    @Override
    public ListGroupsResponse.Group summary() {
        return new ConsumerGroupDescriptions(host, roster).summary();
    }

    @Override
    public DescribeGroupsResponse.Group describe() {
        return new ConsumerGroupDescriptions(host, roster).asClassic();
    }

    @Override
    public void onTime() {
        long nowMillis = host.clock().monotonicMillis();
        long next = NEVER;
        for (LiveMember seat : List.copyOf(roster.seats.all())) {
            if (seat.sessionDeadline <= nowMillis) {
                roster.remove(seat, "sent no heartbeat for its session time-out");
            } else if (seat.rebalanceDeadline <= nowMillis) {
                roster.remove(seat, "did not follow its assignment within its rebalance time-out");
            } else {
                next = Math.min(next, Math.min(seat.sessionDeadline, seat.rebalanceDeadline));
            }
        }
        host.wakeBy(next);
        roster.whenDurable(outcome -> {});
    }

    /** Requests wait here only for the log, which answers them itself. */
    @Override
    public void dissolve(ErrorCode reason) {}

    private ConsumerGroupHeartbeatResponse answer(GroupClient client, ConsumerGroupHeartbeatRequest request) {
        try {
            return new ConsumerHeartbeats(host, roster).answer(client, request);
        } catch (ApiException refusal) {
            return HeartbeatRules.refused(refusal.error());
        }
    }

    private ErrorCode leave(LeaveGroupRequest.Member leaver) {
        String memberId = roster.seats.idOf(leaver);
        ErrorCode error = roster.seats.identify(memberId, leaver.groupInstanceId());
        if (error == ErrorCode.NONE) {
            roster.remove(roster.seats.get(memberId), "left");
        }
        return error;
    }

    private boolean isAllAssigned(OffsetCommitRequest request, LiveMember seat) {
        List<TopicPartition> partitions = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .map(partition -> new TopicPartition(topic.name(), partition.partitionIndex())))
                .toList();
        return GroupMigration.byId(partitions, host.topics())
                .minus(seat.holding().assigned())
                .isEmpty();
    }

    private static ErrorCode checkEpoch(LiveMember seat, int epoch) {
        if (epoch == seat.holding().epoch()) {
            return ErrorCode.NONE;
        }
        return seat.isClassic() ? ErrorCode.ILLEGAL_GENERATION : ErrorCode.STALE_MEMBER_EPOCH;
    }

    private static ConsumerGroupHeartbeatResponse notStored(ErrorCode outcome) {
        return HeartbeatRules.refused(
                switch (outcome) {
                    case MESSAGE_TOO_LARGE ->
                        new ApiError(
                                ErrorCode.UNKNOWN_SERVER_ERROR,
                                "The group's change is too large to store. Raise max.message.bytes of __consumer_offsets.");
                    case REQUEST_TIMED_OUT -> new ApiError(ErrorCode.COORDINATOR_NOT_AVAILABLE, null);
                    default -> new ApiError(outcome, null);
                });
    }
}
