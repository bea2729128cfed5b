package io.rookery.replication.follower;

import io.rookery.log.Log;
import io.rookery.replication.replica.Replica;

/**
 * Cuts a follower's log back to what its leader has. The leader may be the one that has lost records, so those that may
 * have been committed are set aside, as are those that this replica acknowledged before it had to hand over.
 */
final class FollowerTruncation {
    private FollowerTruncation() {}

    /** Slow. */
    static void announce(Log log, long offset) {
        if (!mayLoseCommitted(offset, log.highWatermark(), log.endOffset())) {
            log.expectCut(offset);
        }
    }

    /** Slow. */
    static void apply(Replica replica, long offset) {
        Log log = replica.log();
        long promised = Math.max(log.highWatermark(), replica.leaderAcks().keptOffset());
        if (mayLoseCommitted(offset, promised, log.endOffset())) {
            log.setAsideFrom(offset);
        } else {
            log.truncateTo(offset);
        }
        replica.leaderAcks().onCut(log.endOffset());
    }

    // A follower hears of the high watermark late, so a leader with nothing at all is doubted whatever that says.
    static boolean mayLoseCommitted(long offset, long highWatermark, long endOffset) {
        return offset < endOffset && (offset < highWatermark || offset == 0);
    }
}
