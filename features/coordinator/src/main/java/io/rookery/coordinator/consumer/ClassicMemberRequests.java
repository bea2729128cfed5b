package io.rookery.coordinator.consumer;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.classic.ProtocolVote;
import io.rookery.coordinator.format.ConsumerMember;
import io.rookery.coordinator.format.ConsumerProtocol;
import io.rookery.coordinator.format.CurrentAssignment;
import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.HeartbeatRequest;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupRequest.Protocol;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves classic clients in a KIP-848 group. Each has its own rebalances, in which it is never the leader: its epoch
 * is its generation, its join reports what it owns, and its sync fetches what the broker has assigned.
 */
record ClassicMemberRequests(GroupHost host, ConsumerGroupState group) {
    JoinGroupResponse join(GroupClient client, JoinGroupRequest request) {
        Optional<ConsumerProtocol.Request> subscription = GroupMigration.subscriptionOf(request.protocols());
        ErrorCode error = subscription.isPresent() ? admit(request) : ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        if (error != ErrorCode.NONE) {
            return ClassicReplies.joinRefused(request.memberId(), error);
        }
        LiveMember member = findOrAdd(client, request, subscription.orElseThrow());
        PartitionSet owned = GroupMigration.byId(subscription.orElseThrow().owned(), host.topics());
        CurrentAssignment next = group.reconciliationOf(member).nextOnJoin(member.assignment(), owned);
        group.update(member, member.stored.with(next));
        group.renewSession(member);
        member.rebalanceDeadline = GroupMembership.NEVER;
        group.expectProgress(member);
        return JoinGroupResponse.builder()
                .generationId(next.epoch())
                .protocolType(ConsumerProtocol.TYPE)
                .protocolName(request.protocols().get(0).name())
                .memberId(member.id())
                .build();
    }

    SyncGroupResponse sync(SyncGroupRequest request) {
        ErrorCode error = hearFrom(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error != ErrorCode.NONE) {
            return ClassicReplies.syncRefused(error);
        }
        LiveMember member = group.members.get(request.memberId());
        if (request.protocolType() != null && !ConsumerProtocol.TYPE.equals(request.protocolType())) {
            return ClassicReplies.syncRefused(ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        }
        member.rebalanceDeadline = GroupMembership.NEVER;
        Bytes assignment = ConsumerProtocol.assignment(member.assignment().assigned(), host.topics());
        return new SyncGroupResponse(0, ErrorCode.NONE, ConsumerProtocol.TYPE, request.protocolName(), assignment);
    }

    /** A member is asked to join when that would move it on. */
    ErrorCode heartbeat(HeartbeatRequest request) {
        ErrorCode error = hearFrom(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error != ErrorCode.NONE) {
            return error;
        }
        LiveMember member = group.members.get(request.memberId());
        Reconciliation reconciliation = group.reconciliationOf(member);
        if (member.isAtTarget(group.epoch().number())
                || reconciliation.next(member.assignment(), PartitionSet.NONE).equals(member.assignment())) {
            return ErrorCode.NONE;
        }
        group.expectProgress(member);
        return ErrorCode.REBALANCE_IN_PROGRESS;
    }

    private ErrorCode admit(JoinGroupRequest request) {
        // The classic members must keep a protocol in common, or the group could not become classic again.
        Stream<List<Protocol>> offers = group.members.all().stream()
                .flatMap(member -> Stream.ofNullable(member.stored.classic()))
                .map(ConsumerMember.Classic::protocols);
        if (!request.protocolType().equals(ConsumerProtocol.TYPE)
                || !ProtocolVote.admits(request.protocols(), offers)) {
            return ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        }
        if (!request.memberId().isEmpty()) {
            return identify(request.memberId(), request.groupInstanceId());
        }
        boolean fits = group.members.size() < host.config().consumer().maxSize()
                || group.members.findInstance(request.groupInstanceId()).isPresent();
        return fits ? ErrorCode.NONE : ErrorCode.GROUP_MAX_SIZE_REACHED;
    }

    /** The join is answered at once, so a client need not be sent to fetch an id first. */
    private LiveMember findOrAdd(GroupClient client, JoinGroupRequest request, ConsumerProtocol.Request subscription) {
        Optional<LiveMember> known = group.members.find(request.memberId());
        String instanceId = known.isPresent() ? known.get().instanceId() : request.groupInstanceId();
        var stored = new ConsumerMember(
                new ConsumerMember.Profile(
                        instanceId,
                        subscription.rackId(),
                        client.id(),
                        client.host(),
                        ClassicReplies.rebalanceMillis(request)),
                new ConsumerMember.Subscription(subscription.topics(), "", null),
                CurrentAssignment.NONE,
                new ConsumerMember.Classic(request.sessionTimeoutMs(), request.protocols()));
        LiveMember member = known.orElseGet(() -> {
            String id = host.newMemberId(Objects.requireNonNullElse(instanceId, client.id()));
            return group.members
                    .findInstance(instanceId)
                    .map(predecessor -> group.rename(predecessor, id))
                    .orElseGet(() -> group.add(id, stored));
        });
        group.update(member, stored.with(member.assignment()));
        return member;
    }

    private ErrorCode hearFrom(String memberId, @Nullable String instanceId, int generation) {
        ErrorCode error = identify(memberId, instanceId);
        if (error != ErrorCode.NONE) {
            return error;
        }
        LiveMember member = group.members.get(memberId);
        if (generation != member.assignment().epoch()) {
            return ErrorCode.ILLEGAL_GENERATION;
        }
        group.renewSession(member);
        return ErrorCode.NONE;
    }

    private ErrorCode identify(String memberId, @Nullable String instanceId) {
        ErrorCode error = group.members.identify(memberId, instanceId);
        return error == ErrorCode.NONE && !group.members.get(memberId).isClassic()
                ? ErrorCode.UNKNOWN_MEMBER_ID
                : error;
    }
}
