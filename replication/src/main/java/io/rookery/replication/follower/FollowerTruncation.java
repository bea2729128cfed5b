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
    static void announce(Replica replica, long offset) {
        if (!mustSetAside(replica, offset)) {
            replica.log().expectCut(offset);
        }
    }

    /** Slow. */
    static void apply(Replica replica, long offset) {
        Log log = replica.log();
        if (mustSetAside(replica, offset)) {
            log.setAsideFrom(offset);
        } else {
            log.truncateTo(offset);
        }
        replica.leaderAcks().onCut(log.endOffset());
    }

    private static boolean mustSetAside(Replica replica, long offset) {
        Log log = replica.log();
        return mayLoseCommitted(
                offset, Math.max(log.highWatermark(), replica.leaderAcks().keptOffset()), log.endOffset());
    }

    // A follower hears of the high watermark late, so a leader with nothing at all is doubted whatever that says.
    static boolean mayLoseCommitted(long offset, long highWatermark, long endOffset) {
        return offset < endOffset && (offset < highWatermark || offset == 0);
    }
}
