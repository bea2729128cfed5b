package io.rookery.replication.replica;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.MinimumIsr;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ISR rules of one term as leader. It does no I/O, and its replica's lock protects it. */
final class LeaderState {
    /** How long the high watermark waits for a follower that is about to join. */
    static final long JOIN_GRACE_MILLIS = 1000;

    private static final long PAUSE_AFTER_REFUSAL_MILLIS = 200;

    /** What follows from a fetch. */
    enum FollowerStatus {
        IN_SYNC,
        MAY_JOIN,
        ABOUT_TO_JOIN,
        OUT_OF_SYNC
    }

    private final int leader;
    private final LeaderEpochStart start;
    private final int settledReplicas;
    private final int promisedMinimum;
    private final List<FollowerProgress> followers;
    private final Map<Integer, Long> joinDeadlines = new HashMap<>(0);
    private List<Integer> isr = List.of();
    private int partitionEpoch;
    private @Nullable List<Integer> proposedIsr;
    private long pausedUntilMillis;
    private long copiedOffset;

    LeaderState(LeaderAndIsr leaderAndIsr, long startOffset, long nowMillis) {
        this.leader = leaderAndIsr.term().leader();
        this.start = new LeaderEpochStart(startOffset, nowMillis);
        this.promisedMinimum = leaderAndIsr.minimumIsr();
        // A replica that a reassignment is still filling must not raise the bar for writes.
        this.settledReplicas =
                leaderAndIsr.replicas().size() - leaderAndIsr.adding().size();
        this.followers = leaderAndIsr.replicas().stream()
                .filter(id -> id != leader)
                .map(FollowerProgress::new)
                .toList();
        adopt(leaderAndIsr.isr(), leaderAndIsr.partitionEpoch(), nowMillis);
    }

    LeaderEpochStart start() {
        return start;
    }

    List<Integer> isr() {
        return isr;
    }

    int partitionEpoch() {
        return partitionEpoch;
    }

    boolean isUnderReplicated() {
        return isr.size() < settledReplicas;
    }

    /** A lower setting counts only from the next term, when the controller has stopped relying on the higher one. */
    int minimumIsr(MinimumIsr setting) {
        return Math.max(promisedMinimum, setting.forReplicas(settledReplicas));
    }

    boolean isBelow(MinimumIsr setting) {
        return isr.size() < minimumIsr(setting);
    }

    boolean isInSyncOrProposed(Integer follower) {
        return isr.contains(follower) || (proposedIsr != null && proposedIsr.contains(follower));
    }

    /** Whether this ISR has every member of the present one and of the proposed one. */
    boolean isOnlyExtendedBy(List<Integer> storedIsr) {
        return storedIsr.containsAll(isr) && (proposedIsr == null || storedIsr.containsAll(proposedIsr));
    }

    List<FollowerPosition> followers() {
        return followers.stream().map(FollowerProgress::position).toList();
    }

    boolean isFurtherThanBefore(FollowerPosition position) {
        return position.endOffset() > follower(position.brokerId()).position().endOffset();
    }

    List<FollowerPosition> inSyncFollowers() {
        return followers.stream()
                .filter(follower -> isr.contains(follower.brokerId()))
                .map(FollowerProgress::position)
                .toList();
    }

    /** The offset below which every possible next leader has the log; -1 until each has fetched. */
    long replicatedOffset(long logEnd, long nowMillis) {
        long replicated = logEnd;
        for (int i = 0; i < followers.size(); i++) {
            FollowerProgress follower = followers.get(i);
            if (isAwaited(follower.brokerId(), nowMillis)) {
                replicated = Math.min(replicated, follower.position().endOffset());
            }
        }
        return replicated;
    }

    /** Returns the offset below which the whole ISR has now been sent the log. */
    long sent(int brokerId, long endOffset) {
        long sentToAll = endOffset;
        for (int i = 0; i < followers.size(); i++) {
            FollowerProgress follower = followers.get(i);
            if (follower.brokerId() == brokerId) {
                follower.sent(endOffset);
            } else if (isr.contains(follower.brokerId())) {
                sentToAll = Math.min(sentToAll, follower.sentOffset());
            }
        }
        return sentToAll;
    }

    /** The highest {@link #replicatedOffset} of this term. Unlike the high watermark, it moves below the minimum ISR. */
    long copiedOffset() {
        return copiedOffset;
    }

    void noteCopied(long replicatedOffset) {
        copiedOffset = Math.max(copiedOffset, replicatedOffset);
    }

    // While an ISR change is in flight either set may be the stored one, and any member of it could be elected.
    boolean isAwaited(Integer follower, long nowMillis) {
        return isInSyncOrProposed(follower) || joinDeadlines.getOrDefault(follower, -1L) > nowMillis;
    }

    /**
     * Fetch sessions skip idle partitions, so a level follower's lag is counted from the append that ends the idling.
     */
    void appendedAt(long previousEnd, long nowMillis) {
        for (int i = 0; i < followers.size(); i++) {
            if (followers.get(i).position().endOffset() == previousEnd) {
                followers.get(i).caughtUpAt(nowMillis);
            }
        }
    }

    FollowerStatus fetched(FollowerPosition position, long logEnd, long neededToJoin, long nowMillis) {
        boolean keepsPace = follower(position.brokerId()).fetched(position, logEnd, nowMillis);
        if (isr.contains(position.brokerId())) {
            return FollowerStatus.IN_SYNC;
        }
        // A new leader's high watermark may lag, so only the term's start proves that nothing committed is missing.
        if (position.endOffset() >= Math.max(neededToJoin, start.offset())) {
            return FollowerStatus.MAY_JOIN;
        }
        if (!keepsPace) {
            return FollowerStatus.OUT_OF_SYNC;
        }
        // Without this wait, a high watermark that moves with every write would always be one fetch ahead of it.
        joinDeadlines.put(position.brokerId(), nowMillis + JOIN_GRACE_MILLIS);
        return FollowerStatus.ABOUT_TO_JOIN;
    }

    Optional<List<IsrProposal.Member>> proposeJoining(int follower, long nowMillis) {
        return propose(Stream.concat(isr.stream(), Stream.of(follower)).toList(), nowMillis);
    }

    Optional<List<IsrProposal.Member>> proposeDroppingLaggards(long logEnd, long maxLagMillis, long nowMillis) {
        List<Integer> kept = new ArrayList<>(isr);
        for (FollowerProgress follower : followers) {
            if (follower.lags(logEnd, nowMillis - maxLagMillis)) {
                kept.remove(Integer.valueOf(follower.brokerId()));
            }
        }
        return kept.size() < isr.size() ? propose(kept, nowMillis) : Optional.empty();
    }

    private Optional<List<IsrProposal.Member>> propose(List<Integer> members, long nowMillis) {
        if (proposedIsr != null || nowMillis < pausedUntilMillis) {
            return Optional.empty();
        }
        proposedIsr = members;
        return Optional.of(members.stream()
                .map(id -> new IsrProposal.Member(
                        id, id == leader ? -1 : follower(id).position().brokerEpoch()))
                .toList());
    }

    boolean awaitsAnswerTo(IsrProposal proposal) {
        return proposal.partitionEpoch() == partitionEpoch && proposal.isr().equals(proposedIsr);
    }

    /** Takes on the stored state. A proposal against an older partition epoch can no longer succeed. */
    void adopt(List<Integer> storedIsr, int storedPartitionEpoch, long nowMillis) {
        for (FollowerProgress follower : followers) {
            if (storedIsr.contains(follower.brokerId()) && !isr.contains(follower.brokerId())) {
                follower.caughtUpAt(nowMillis);
                joinDeadlines.remove(follower.brokerId());
            }
        }
        isr = List.copyOf(storedIsr);
        partitionEpoch = storedPartitionEpoch;
        proposedIsr = null;
    }

    void proposalRefused(long nowMillis) {
        proposedIsr = null;
        pausedUntilMillis = nowMillis + PAUSE_AFTER_REFUSAL_MILLIS;
    }

    private FollowerProgress follower(int brokerId) {
        for (int i = 0; i < followers.size(); i++) {
            if (followers.get(i).brokerId() == brokerId) {
                return followers.get(i);
            }
        }
        // The follower has heard of an assignment that this leader has not.
        throw new ApiException(
                ErrorCode.UNKNOWN_LEADER_EPOCH, "Broker " + brokerId + " is not a follower of this partition.");
    }
}
