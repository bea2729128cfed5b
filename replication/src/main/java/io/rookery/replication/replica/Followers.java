package io.rookery.replication.replica;

import io.rookery.runtime.Clock;
import java.util.List;

/** What a replica knows of its followers. It has none unless it leads. */
public final class Followers {
    private final Replica replica;
    private final Clock clock;

    Followers(Replica replica, Clock clock) {
        this.replica = replica;
        this.clock = clock;
    }

    /** The offsets of one that has not fetched in this term are -1. */
    public List<FollowerPosition> all() {
        return replica.ask(LeaderState::followers, List.of());
    }

    public List<FollowerPosition> inSync() {
        return replica.ask(LeaderState::inSyncFollowers, List.of());
    }

    /** Whether the ISR lacks a replica, not counting those that a reassignment is adding. */
    public boolean areMissing() {
        return replica.ask(LeaderState::isUnderReplicated, false);
    }

    /** Whether the ISR is below {@code min.insync.replicas}. */
    public boolean areTooFew() {
        return replica.ask(leaderState -> leaderState.isBelow(replica.policy().minInSyncReplicas()), false);
    }

    /** Whether every follower that could lead next has the log up to this offset. */
    public boolean haveCopied(long offset) {
        return replica.ask(
                leaderState -> leaderState.replicatedOffset(offset, clock.monotonicMillis()) >= offset, true);
    }

    /** Whether the high watermark waits for this follower: it is in the ISR, or about to be. */
    public boolean awaits(int brokerId) {
        return replica.ask(leaderState -> leaderState.isAwaited(brokerId, clock.monotonicMillis()), false);
    }
}
