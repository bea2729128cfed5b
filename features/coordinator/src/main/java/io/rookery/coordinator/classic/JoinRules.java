package io.rookery.coordinator.classic;

import io.rookery.coordinator.GroupClient;
import io.rookery.coordinator.format.ConsumerProtocol;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupRequest;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.runtime.Quoting;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Decides what a JoinGroup request does to a classic group. */
record JoinRules(GroupHost host, ClassicRebalancer rebalancer) {
    private static final int FIRST_VERSION_THAT_REQUIRES_MEMBER_ID = 4;
    private static final int FIRST_VERSION_THAT_CAN_SKIP_ASSIGNING = 9;

    void join(GroupClient client, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        String memberId = request.memberId();
        Optional<ClassicMember> known = memberId.isEmpty()
                ? rebalancer.members.findInstance(request.groupInstanceId())
                : rebalancer.members.find(memberId);
        if (!hasRoomFor(known)) {
            reply.accept(ClassicReplies.joinRefused("", ErrorCode.GROUP_MAX_SIZE_REACHED));
            rebalancer.pendingMembers.remove(memberId);
            known.ifPresent(rebalancer::remove);
            rebalancer.completeJoinIfAllCame();
        } else if (!sharesProtocol(request)) {
            reply.accept(ClassicReplies.joinRefused(memberId, ErrorCode.INCONSISTENT_GROUP_PROTOCOL));
        } else if (memberId.isEmpty()) {
            joinWithoutId(known, client, request, reply);
        } else if (request.groupInstanceId() == null && rebalancer.pendingMembers.remove(memberId) != null) {
            add(new ClassicMember(memberId, null, client), request, reply);
        } else {
            ErrorCode error = rebalancer.members.identify(memberId, request.groupInstanceId());
            if (error == ErrorCode.NONE) {
                rejoin(rebalancer.members.get(memberId), request, reply);
            } else {
                reply.accept(ClassicReplies.joinRefused(memberId, error));
            }
        }
    }

    /** In a rebalance the places go to those who come first, which shrinks a group that is over a lowered limit. */
    private boolean hasRoomFor(Optional<ClassicMember> known) {
        int maxSize = host.config().classic().maxSize();
        if (rebalancer.members.size() < maxSize) {
            return true;
        }
        if (rebalancer.state() != ClassicGroupState.PREPARING_REBALANCE) {
            return known.isPresent();
        }
        return known.filter(ClassicMember::isJoining).isPresent()
                || rebalancer.members.all().stream()
                                .filter(ClassicMember::isJoining)
                                .count()
                        < maxSize;
    }

    private boolean sharesProtocol(JoinGroupRequest request) {
        if (rebalancer.members.isEmpty()) {
            return true;
        }
        var offers = rebalancer.members.all().stream().map(ClassicMember::protocols);
        return request.protocolType().equals(rebalancer.generation().protocolType())
                && ProtocolVote.admits(request.protocols(), offers);
    }

    private void joinWithoutId(
            Optional<ClassicMember> predecessor,
            GroupClient client,
            JoinGroupRequest request,
            Consumer<JoinGroupResponse> reply) {
        String instanceId = request.groupInstanceId();
        String id = host.newMemberId(instanceId == null ? client.id() : instanceId);
        if (instanceId == null && client.version() >= FIRST_VERSION_THAT_REQUIRES_MEMBER_ID) {
            long deadline = now() + request.sessionTimeoutMs();
            rebalancer.pendingMembers.put(id, deadline);
            host.wakeBy(deadline);
            reply.accept(ClassicReplies.joinRefused(id, ErrorCode.MEMBER_ID_REQUIRED));
            return;
        }
        var member = new ClassicMember(id, instanceId, client);
        if (predecessor.isEmpty()) {
            add(member, request, reply);
        } else {
            member.awaitJoin(request, reply, now());
            succeed(predecessor.get(), member, client.version());
        }
    }

    private void add(ClassicMember member, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        member.awaitJoin(request, reply, now());
        host.wakeBy(member.sessionDeadline());
        rebalancer.add(member, request.protocolType());
        rebalancer.rebalance(member, "joined");
    }

    private void rejoin(ClassicMember member, JoinGroupRequest request, Consumer<JoinGroupResponse> reply) {
        // A leader joins a stable group to have partitions assigned anew. Others may only have missed an answer.
        boolean settled = rebalancer.state() == ClassicGroupState.COMPLETING_REBALANCE
                || (rebalancer.state() == ClassicGroupState.STABLE
                        && !member.id().equals(rebalancer.generation().leader()));
        if (settled && member.protocols().equals(request.protocols())) {
            member.heardAt(now());
            reply.accept(rebalancer.generation().joined(member, rebalancer.members.all()));
            return;
        }
        member.awaitJoin(request, reply, now());
        String reason = request.reason();
        rebalancer.rebalance(
                member,
                "joined again" + (reason == null || reason.isEmpty() ? "" : ", saying " + Quoting.quote(reason)));
    }

    /** A static member that restarts takes up its old assignment, if that still fits, and nobody else notices. */
    private void succeed(ClassicMember old, ClassicMember member, int version) {
        Generation before = rebalancer.generation();
        rebalancer.replace(old, member);
        if (rebalancer.state() != ClassicGroupState.STABLE
                || !rebalancer.electProtocol().equals(Optional.ofNullable(before.protocol()))
                || !topicsOf(old).equals(topicsOf(member))) {
            rebalancer.rebalance(member, "restarted");
            return;
        }
        rebalancer.save(ClassicMember::assignment, outcome -> {
            if (rebalancer.state() != ClassicGroupState.STABLE
                    || rebalancer.generation().number() != before.number()
                    || !member.isJoining()) {
                return;
            }
            if (outcome != ErrorCode.NONE) {
                member.answerJoin(ClassicReplies.joinRefused("", ClassicReplies.afterFailedSave(outcome)), now());
                rebalancer.replace(member, old);
            } else if (version >= FIRST_VERSION_THAT_CAN_SKIP_ASSIGNING) {
                JoinGroupResponse joined = rebalancer.generation().joined(member, rebalancer.members.all());
                boolean leads = joined.leader().equals(member.id());
                member.answerJoin(joined.toBuilder().skipAssignment(leads).build(), now());
            } else {
                // Told that it leads, an older client would make an assignment that nobody will fetch.
                member.answerJoin(before.joined(member, List.of()), now());
            }
            rebalancer.watchDeadlines();
        });
    }

    private Optional<Set<String>> topicsOf(ClassicMember member) {
        Generation generation = rebalancer.generation();
        return generation.protocolType().equals(ConsumerProtocol.TYPE)
                ? ConsumerProtocol.readTopics(member.metadataFor(generation.protocol()))
                        .map(Set::copyOf)
                : Optional.empty();
    }

    private long now() {
        return host.clock().monotonicMillis();
    }
}
