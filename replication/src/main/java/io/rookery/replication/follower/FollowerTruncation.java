package io.rookery.replication.follower;

import io.rookery.log.Log;

/**
 * Cuts a follower's log back to what its leader has. The leader may be the one that has lost records, so those that may
 * have been committed are set aside.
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
    static void apply(Log log, long offset) {
        if (mayLoseCommitted(offset, log.highWatermark(), log.endOffset())) {
            log.setAsideFrom(offset);
        } else {
            log.truncateTo(offset);
        }
    }

    // A follower hears of the high watermark late, so a leader with nothing at all is doubted whatever that says.
    static boolean mayLoseCommitted(long offset, long highWatermark, long endOffset) {
        return offset < endOffset && (offset < highWatermark || offset == 0);
    }
}
