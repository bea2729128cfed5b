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
record ClassicMemberRequests(GroupHost host, ConsumerGroupState roster) {
    JoinGroupResponse join(GroupClient client, JoinGroupRequest request) {
        Optional<ConsumerProtocol.Request> wish = GroupMigration.wishOf(request.protocols());
        ErrorCode error = wish.isPresent() ? admit(request) : ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        if (error != ErrorCode.NONE) {
            return ClassicReplies.joinRefused(request.memberId(), error);
        }
        LiveMember seat = takeSeat(client, request, wish.orElseThrow());
        PartitionSet owned = GroupMigration.byId(wish.orElseThrow().owned(), host.topics());
        CurrentAssignment next = roster.reconciliationOf(seat).nextOnJoin(seat.holding(), owned);
        roster.update(seat, seat.member.with(next));
        roster.renewSession(seat);
        seat.rebalanceDeadline = GroupMembership.NEVER;
        roster.expectProgress(seat);
        return JoinGroupResponse.builder()
                .generationId(next.epoch())
                .protocolType(ConsumerProtocol.TYPE)
                .protocolName(request.protocols().get(0).name())
                .memberId(seat.id())
                .build();
    }

    SyncGroupResponse sync(SyncGroupRequest request) {
        ErrorCode error = hearFrom(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error != ErrorCode.NONE) {
            return ClassicReplies.syncRefused(error);
        }
        LiveMember seat = roster.seats.get(request.memberId());
        if (request.protocolType() != null && !ConsumerProtocol.TYPE.equals(request.protocolType())) {
            return ClassicReplies.syncRefused(ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        }
        seat.rebalanceDeadline = GroupMembership.NEVER;
        Bytes assignment = ConsumerProtocol.assignment(seat.holding().assigned(), host.topics());
        return new SyncGroupResponse(0, ErrorCode.NONE, ConsumerProtocol.TYPE, request.protocolName(), assignment);
    }

    /** A member is asked to join when that would move it on. */
    ErrorCode heartbeat(HeartbeatRequest request) {
        ErrorCode error = hearFrom(request.memberId(), request.groupInstanceId(), request.generationId());
        if (error != ErrorCode.NONE) {
            return error;
        }
        LiveMember seat = roster.seats.get(request.memberId());
        Reconciliation reconciliation = roster.reconciliationOf(seat);
        if (seat.isAtTarget(roster.epoch().number())
                || reconciliation.next(seat.holding(), PartitionSet.NONE).equals(seat.holding())) {
            return ErrorCode.NONE;
        }
        roster.expectProgress(seat);
        return ErrorCode.REBALANCE_IN_PROGRESS;
    }

    private ErrorCode admit(JoinGroupRequest request) {
        // The guests must keep a protocol in common, or the group could not become classic again.
        Stream<List<Protocol>> offers = roster.seats.all().stream()
                .flatMap(seat -> Stream.ofNullable(seat.member.classic()))
                .map(ConsumerMember.Classic::protocols);
        if (!request.protocolType().equals(ConsumerProtocol.TYPE)
                || !ProtocolVote.admits(request.protocols(), offers)) {
            return ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
        }
        if (!request.memberId().isEmpty()) {
            return identify(request.memberId(), request.groupInstanceId());
        }
        boolean fits = roster.seats.size() < host.config().consumer().maxSize()
                || roster.seats.findInstance(request.groupInstanceId()).isPresent();
        return fits ? ErrorCode.NONE : ErrorCode.GROUP_MAX_SIZE_REACHED;
    }

    /** The join is answered at once, so a client need not be sent to fetch an id first. */
    private LiveMember takeSeat(GroupClient client, JoinGroupRequest request, ConsumerProtocol.Request wish) {
        Optional<LiveMember> known = roster.seats.find(request.memberId());
        String instanceId = known.isPresent() ? known.get().instanceId() : request.groupInstanceId();
        var member = new ConsumerMember(
                new ConsumerMember.Profile(
                        instanceId, wish.rackId(), client.id(), client.host(), ClassicReplies.rebalanceMillis(request)),
                new ConsumerMember.Subscription(wish.topics(), "", null),
                CurrentAssignment.NONE,
                new ConsumerMember.Classic(request.sessionTimeoutMs(), request.protocols()));
        LiveMember seat = known.orElseGet(() -> {
            String id = host.newMemberId(Objects.requireNonNullElse(instanceId, client.id()));
            return roster.seats
                    .findInstance(instanceId)
                    .map(predecessor -> roster.rename(predecessor, id))
                    .orElseGet(() -> roster.add(id, member));
        });
        roster.update(seat, member.with(seat.holding()));
        return seat;
    }

    private ErrorCode hearFrom(String memberId, @Nullable String instanceId, int generation) {
        ErrorCode error = identify(memberId, instanceId);
        if (error != ErrorCode.NONE) {
            return error;
        }
        LiveMember seat = roster.seats.get(memberId);
        if (generation != seat.holding().epoch()) {
            return ErrorCode.ILLEGAL_GENERATION;
        }
        roster.renewSession(seat);
        return ErrorCode.NONE;
    }

    private ErrorCode identify(String memberId, @Nullable String instanceId) {
        ErrorCode error = roster.seats.identify(memberId, instanceId);
        return error == ErrorCode.NONE && !roster.seats.get(memberId).isClassic() ? ErrorCode.UNKNOWN_MEMBER_ID : error;
    }
}
