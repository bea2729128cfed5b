package io.rookery.coordinator.classic;

import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.coordinator.format.RecordKey;
import io.rookery.coordinator.membership.ClassicReplies;
import io.rookery.coordinator.membership.GroupHost;
import io.rookery.coordinator.membership.GroupMembership;
import io.rookery.coordinator.membership.MemberIndex;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.runtime.Quoting;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a classic group from one generation to the next. */
final class ClassicRebalancer {
    private static final Logger LOG = LoggerFactory.getLogger(ClassicRebalancer.class);
    // A rebalance time-out of zero must not make a group that waits for its static members spin.
    private static final int MIN_WAIT_MILLIS = 1000;

    final MemberIndex<ClassicMember> members = new MemberIndex<>();
    /** Ids that were handed out and have not been joined with yet, with their deadlines. */
    final Map<String, Long> pendingMembers = new HashMap<>();

    private final GroupHost host;
    private ClassicGroupState state;
    private long stateSinceMillis;
    private Generation generation;
    private JoinDeadline joinDeadline = JoinDeadline.NONE;
    private long syncDeadline = GroupMembership.NEVER;

    ClassicRebalancer(GroupHost host, ClassicSnapshot stored) {
        this.host = host;
        generation = new Generation(stored.generation(), stored.protocolType(), stored.protocol(), stored.leader());
        String protocol = Objects.requireNonNullElse(stored.protocol(), "");
        stored.members().forEach(member -> members.add(new ClassicMember(member, protocol, now())));
        state = members.isEmpty() ? ClassicGroupState.EMPTY : ClassicGroupState.STABLE;
        stateSinceMillis = stored.stateMillis();
    }

    ClassicGroupState state() {
        return state;
    }

    long stateSinceMillis() {
        return stateSinceMillis;
    }

    Generation generation() {
        return generation;
    }

    Optional<String> electProtocol() {
        return ProtocolVote.winner(
                members.all().stream().map(ClassicMember::protocols).toList());
    }

    void add(ClassicMember member, String protocolType) {
        if (members.isEmpty()) {
            generation = new Generation(generation.number(), protocolType, null, member.id());
        }
        members.add(member);
        joinDeadline = joinDeadline.withNewcomer();
    }

    /** Gives a static member's place, and its lead if it has that, to another incarnation. */
    void replace(ClassicMember old, ClassicMember successor) {
        old.refuseWaiting(ErrorCode.FENCED_INSTANCE_ID, now());
        members.remove(old);
        members.add(successor);
        successor.assign(old.assignment());
        if (old.id().equals(generation.leader())) {
            generation = generation.ledBy(successor.id());
        }
    }

    void remove(ClassicMember member) {
        member.refuseWaiting(ErrorCode.UNKNOWN_MEMBER_ID, now());
        members.remove(member);
    }

    /** Starts a rebalance unless one is collecting joins, and ends the collecting if all have joined. */
    void rebalance(ClassicMember cause, String reason) {
        if (state != ClassicGroupState.PREPARING_REBALANCE) {
            begin("member " + Quoting.quote(cause.id()) + " " + reason);
        }
        completeJoinIfAllCame();
    }

    void begin(String reason) {
        LOG.info("Group {} rebalances after generation {}: {}", name(), generation.number(), reason);
        refuseSyncs(ErrorCode.REBALANCE_IN_PROGRESS);
        int delayMillis = host.config().classic().initialDelayMillis();
        if (state != ClassicGroupState.EMPTY) {
            joinDeadline = JoinDeadline.until(rebalanceDeadline());
        } else if (delayMillis > 0) {
            joinDeadline = JoinDeadline.initial(now() + delayMillis, rebalanceDeadline());
        } else {
            // An empty group waits for nobody, not even for a client that was given an id and may never use it.
            joinDeadline = JoinDeadline.until(now());
        }
        syncDeadline = GroupMembership.NEVER;
        enter(ClassicGroupState.PREPARING_REBALANCE);
    }

    void completeJoinIfAllCame() {
        if (state == ClassicGroupState.PREPARING_REBALANCE
                && !joinDeadline.initial()
                && pendingMembers.isEmpty()
                && members.all().stream().allMatch(ClassicMember::isJoining)) {
            completeJoin();
        }
    }

    /** Members hear of an assignment only once the log holds it, so a new coordinator knows what they own. */
    void assign(List<SyncGroupRequest.Assignment> assignments) {
        Map<String, Bytes> shares = new HashMap<>();
        assignments.forEach(share -> shares.put(share.memberId(), share.assignment()));
        Function<ClassicMember, Bytes> shareOf = member -> shares.getOrDefault(member.id(), Bytes.EMPTY);
        int number = generation.number();
        save(shareOf, outcome -> {
            if (state != ClassicGroupState.COMPLETING_REBALANCE || generation.number() != number) {
                return;
            }
            if (outcome != ErrorCode.NONE) {
                refuseSyncs(ClassicReplies.afterFailedSave(outcome));
                begin("its assignment could not be stored (" + outcome + ")");
                return;
            }
            for (ClassicMember member : members.all()) {
                member.assign(shareOf.apply(member));
                member.answerSync(generation.synced(member), now());
            }
            enter(ClassicGroupState.STABLE);
            LOG.info("Group {} is stable in generation {} with {} members", name(), number, members.size());
        });
    }

    void save(Function<ClassicMember, Bytes> shareOf, Consumer<ErrorCode> then) {
        var snapshot = new ClassicSnapshot(
                generation.protocolType(),
                generation.number(),
                generation.protocol(),
                generation.leader(),
                stateSinceMillis,
                members.all().stream()
                        .map(member -> member.stored(generation.protocol(), shareOf.apply(member)))
                        .toList());
        host.save(Map.of(new RecordKey.GroupMetadata(host.groupId()), snapshot), then);
    }

    void onTime() {
        long nowMillis = now();
        pendingMembers.values().removeIf(deadline -> deadline <= nowMillis);
        removeMembers(member -> member.sessionDeadline() <= nowMillis, "sent no heartbeat for its session time-out");
        if (syncDeadline <= nowMillis) {
            syncDeadline = GroupMembership.NEVER;
            removeMembers(ClassicMember::owesSync, "did not sync within the rebalance time-out");
        }
        if (joinDeadline.closesMillis() <= nowMillis) {
            joinDeadline
                    .extended(nowMillis, host.config().classic().initialDelayMillis())
                    .ifPresentOrElse(longer -> joinDeadline = longer, this::completeJoin);
        }
        completeJoinIfAllCame();
        watchDeadlines();
    }

    void watchDeadlines() {
        long next = Math.min(joinDeadline.closesMillis(), syncDeadline);
        for (ClassicMember member : members.all()) {
            next = Math.min(next, member.sessionDeadline());
        }
        host.wakeBy(pendingMembers.values().stream().reduce(next, Math::min));
    }

    void dissolve(ErrorCode reason) {
        state = ClassicGroupState.DEAD;
        members.all().forEach(member -> member.refuseWaiting(reason, now()));
    }

    private void removeMembers(Predicate<ClassicMember> overdue, String reason) {
        for (ClassicMember member : members.all().stream().filter(overdue).toList()) {
            remove(member);
            if (state != ClassicGroupState.PREPARING_REBALANCE) {
                begin("member " + Quoting.quote(member.id()) + " " + reason);
            } else {
                LOG.info("Group {} drops member {}, which {}", name(), Quoting.quote(member.id()), reason);
            }
        }
    }

    private void completeJoin() {
        // A static member keeps its place until its session ends, since it may only be restarting.
        removeMembers(
                member -> !member.isJoining() && member.instanceId() == null,
                "did not join within the rebalance time-out");
        Optional<String> leader = members.all().stream()
                .filter(ClassicMember::isJoining)
                .map(ClassicMember::id)
                .min(Comparator.comparing(id -> !id.equals(generation.leader())));
        if (leader.isEmpty() && !members.isEmpty()) {
            joinDeadline = JoinDeadline.until(Math.max(rebalanceDeadline(), now() + MIN_WAIT_MILLIS));
            host.wakeBy(joinDeadline.closesMillis());
            return;
        }
        joinDeadline = JoinDeadline.NONE;
        generation = new Generation(
                generation.number() + 1,
                generation.protocolType(),
                electProtocol().orElse(null),
                leader.orElse(null));
        if (members.isEmpty()) {
            enter(ClassicGroupState.EMPTY);
            LOG.info("Group {} is empty in generation {}", name(), generation.number());
            // If this is lost, a later coordinator finds the old members silent and comes to the same end.
            save(ClassicMember::assignment, outcome -> {});
            return;
        }
        for (ClassicMember member : members.all()) {
            member.oweSync(true);
            member.answerJoin(generation.joined(member, members.all()), now());
        }
        syncDeadline = rebalanceDeadline();
        enter(ClassicGroupState.COMPLETING_REBALANCE);
    }

    private void refuseSyncs(ErrorCode error) {
        members.all().forEach(member -> member.answerSync(ClassicReplies.syncRefused(error), now()));
    }

    private void enter(ClassicGroupState next) {
        state = next;
        stateSinceMillis = host.clock().wallMillis();
        watchDeadlines();
    }

    private long rebalanceDeadline() {
        return now()
                + members.all().stream()
                        .mapToInt(ClassicMember::rebalanceMillis)
                        .max()
                        .orElse(0);
    }

    private long now() {
        return host.clock().monotonicMillis();
    }

    private String name() {
        return Quoting.quote(host.groupId());
    }
}
