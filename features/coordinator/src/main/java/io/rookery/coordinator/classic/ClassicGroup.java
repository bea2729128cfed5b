package io.rookery.coordinator.classic;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.coordinator.format.ConsumerProtocol;
import io.rookery.coordinator.format.RecordValue;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.DescribeGroupsResponse;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.LeaveGroupRequest;
import io.rookery.protocol.message.ListGroupsResponse;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The members of a classic group, and the rules for their requests. */
public final class ClassicGroup implements GroupMembership {
    /** What the log would say of a group that has never had a member. */
    public static final ClassicSnapshot UNUSED = emptySince(RecordValue.NO_TIME);

    private final GroupHost host;
    private final ClassicRebalancer rebalancer;

    /** Every member starts a fresh session. */
    public ClassicGroup(GroupHost host, ClassicSnapshot stored) {
        this.host = host;
        rebalancer = new ClassicRebalancer(host, stored);
        if (rebalancer.members.size() > host.config().classic().maxSize()) {
            rebalancer.begin("it has more members than group.max.size allows");
        } else if (!rebalancer.members.isEmpty() && stored.leader() == null) {
            rebalancer.begin("it has returned to the classic protocol and needs a leader");
        }
        rebalancer.watchDeadlines();
    }

    /** A group without a classic past, whose offsets age from the given wall time. */
    public static ClassicSnapshot emptySince(long wallMillis) {
        return new ClassicSnapshot("", 0, null, null, wallMillis, List.of());
    }

    /** The group as the other protocol needs it to take over: each member with all of its offers. */
    public ClassicGroupExport export() {
        Generation generation = rebalancer.generation();
        return new ClassicGroupExport(
                generation.protocolType(),
                generation.number(),
                rebalancer.members.all().stream()
                        .map(member -> new ClassicGroupExport.Member(
                                member.stored(generation.protocol(), member.assignment()), member.protocols()))
                        .toList());
    }

    @Override
    public ClassicGroupType type() {
        return ClassicGroupType.INSTANCE;
    }

    @Override
    public void join(GroupClient client, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        new JoinRules(host, rebalancer).join(client, request, reply);
    }

    @Override
    public void sync(SyncGroupRequest request, Consumer<SyncGroupResponse> reply) {
        Generation generation = rebalancer.generation();
        ErrorCode error = hearFrom(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error == ErrorCode.NONE && !generation.matches(request)) {
            error = ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        } else if (error == ErrorCode.NONE && rebalancer.state() == ClassicGroupState.PREPARING_REBALANCE) {
            error = ErrorCode.REBALANCE_IN_PROGRESS;
        }
        if (error != ErrorCode.NONE) {
            reply.accept(ClassicReplies.syncRefused(error));
            return;
        }
        ClassicMember member = rebalancer.members.get(request.memberId());
        long nowMillis = host.clock().monotonicMillis();
        member.awaitSync(reply, nowMillis);
        if (rebalancer.state() == ClassicGroupState.STABLE) {
            member.answerSync(generation.synced(member), nowMillis);
        } else if (member.id().equals(generation.leader())) {
            rebalancer.assign(request.assignments());
        }
    }

    @Override
    public ErrorCode heartbeat(HeartbeatRequest request) {
        ErrorCode error = hearFrom(request.memberId(), request.groupInstanceId(), request.generationId());
        return error == ErrorCode.NONE && rebalancer.state() == ClassicGroupState.PREPARING_REBALANCE
                ? ErrorCode.REBALANCE_IN_PROGRESS
                : error;
    }

    @Override
    public void leave(List<LeaveGroupRequest.Member> members, Consumer<List<ErrorCode>> reply) {
        reply.accept(members.stream().map(this::leave).toList());
    }

    @Override
    public ErrorCode admitCommit(OffsetCommitRequest request, int version) {
        ErrorCode error = hearFrom(request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
        // The member has the new generation's number but not yet its partitions.
        return error == ErrorCode.NONE && rebalancer.state() == ClassicGroupState.COMPLETING_REBALANCE
                ? ErrorCode.REBALANCE_IN_PROGRESS
                : error;
    }

    @Override
    public boolean isEmpty() {
        return rebalancer.state() == ClassicGroupState.EMPTY;
    }

    @Override
    public long weight() {
        return HeapSizes.of(rebalancer.generation().protocolType())
                + rebalancer.members.all().stream()
                        .mapToLong(ClassicMember::weight)
                        .sum()
                + rebalancer.pendingMembers.size() * (long) HeapSizes.MEMBER;
    }

    @Override
    public boolean isStable() {
        return rebalancer.state() == ClassicGroupState.STABLE;
    }

    @Override
    public long emptySinceMillis() {
        return rebalancer.stateSinceMillis();
    }

    @Override
    public Optional<Set<String>> subscribedTopics() {
        if (!rebalancer.generation().protocolType().equals(ConsumerProtocol.TYPE)) {
            return Optional.empty();
        }
        Set<String> topics = new HashSet<>();
        for (ClassicMember member : rebalancer.members.all()) {
            for (JoinGroupRequest.Protocol protocol : member.protocols()) {
                Optional<List<String>> wanted = ConsumerProtocol.readTopics(protocol.metadata());
                if (wanted.isEmpty()) {
                    return Optional.empty();
                }
                topics.addAll(wanted.get());
            }
        }
        return Optional.of(topics);
    }

    @Override
    public ListGroupsResponse.Group summary() {
        return new ListGroupsResponse.Group(
                host.groupId(), rebalancer.generation().protocolType(), rebalancer.state().label, type().name());
    }

    /** Protocol, subscriptions and assignments are shown only once they are settled. */
    @Override
    public DescribeGroupsResponse.Group describe() {
        String protocol = isStable() ? rebalancer.generation().protocol() : null;
        return DescribeGroupsResponse.Group.builder()
                .groupId(host.groupId())
                .groupState(rebalancer.state().label)
                .protocolType(rebalancer.generation().protocolType())
                .protocolData(Objects.requireNonNullElse(protocol, ""))
                .members(rebalancer.members.all().stream()
                        .map(member -> member.stored(protocol, isStable() ? member.assignment() : Bytes.EMPTY))
                        .map(member -> new DescribeGroupsResponse.Member(
                                member.id(),
                                member.instanceId(),
                                member.clientId(),
                                member.clientHost(),
                                member.subscription(),
                                member.assignment()))
                        .toList())
                .build();
    }

    @Override
    public void onTime() {
        rebalancer.onTime();
    }

    @Override
    public void dissolve(ErrorCode reason) {
        rebalancer.dissolve(reason);
    }

    /** Any request from a current member shows that it is alive. */
    private ErrorCode hearFrom(String memberId, @Nullable String instanceId, int generation) {
        ErrorCode error = rebalancer.members.identify(memberId, instanceId);
        if (error != ErrorCode.NONE) {
            return error;
        }
        if (generation != rebalancer.generation().number()) {
            return ErrorCode.ILLEGAL_GENERATION;
        }
        rebalancer.members.get(memberId).heardAt(host.clock().monotonicMillis());
        return ErrorCode.NONE;
    }

    private ErrorCode leave(LeaveGroupRequest.Member leaver) {
        if (rebalancer.pendingMembers.remove(leaver.memberId()) != null) {
            rebalancer.completeJoinIfAllCame();
            return ErrorCode.NONE;
        }
        String memberId = rebalancer.members.idOf(leaver);
        ErrorCode error = rebalancer.members.identify(memberId, leaver.groupInstanceId());
        if (error == ErrorCode.NONE) {
            ClassicMember member = rebalancer.members.get(memberId);
            rebalancer.remove(member);
            rebalancer.rebalance(member, "left");
        }
        return error;
    }
}
