package io.rookery.replication.follower;

import io.rookery.log.Log;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Clock;
import java.util.function.BooleanSupplier;

/**
 * Judges the time for which a replica of a compacted topic has not fetched. If that outlasts the tombstones, the leader
 * may have dropped one that the replica never got, and the replica would keep the deleted key for ever. It lasts as long
 * as its replica, through all terms.
 */
final class FollowerAbsence {
    // However short-lived the tombstones are, a copy must survive the pauses between fetches and terms, or it would
    // never end.
    private static final long PAUSE_MILLIS = 30_000;

    private final Clock clock;
    private volatile boolean catchingUp;

    FollowerAbsence(Clock clock) {
        this.clock = clock;
    }

    /** For a replica that is behind. After a long absence no fetch is noted, so the doubt outlives a restart. */
    boolean mayHaveCostTombstones(Replica replica, BooleanSupplier leaderSkipsOffsets) {
        Log log = replica.log();
        long limitMillis =
                Math.max(replica.policy().log().compaction().deleteRetentionMillis(), catchingUp ? PAUSE_MILLIS : 0);
        if (log.startOffset() < log.endOffset() && clock.wallMillis() - log.lastFetchMillis() > limitMillis) {
            return leaderSkipsOffsets.getAsBoolean();
        }
        catchingUp = true;
        log.noteFetch();
        return false;
    }

    void end(Log log) {
        catchingUp = false;
        log.noteFetch();
    }
}
