package io.rookery.replication.replica;

/** A leader's knowledge of one follower, within one term. */
final class FollowerProgress {
    private static final long NEVER = Long.MIN_VALUE / 2;

    private FollowerPosition position;
    private long sentOffset;
    private long caughtUpMillis = NEVER;
    private long lastFetchMillis = NEVER;
    private long leaderEndAtLastFetch = Long.MAX_VALUE;

    FollowerProgress(int brokerId) {
        position = new FollowerPosition(brokerId, -1, -1, -1);
    }

    int brokerId() {
        return position.brokerId();
    }

    FollowerPosition position() {
        return position;
    }

    /** Returns whether it now has all that the leader had at its previous fetch. */
    boolean fetched(FollowerPosition reached, long leaderEnd, long nowMillis) {
        boolean keepsPace = reached.endOffset() >= Math.min(leaderEnd, leaderEndAtLastFetch);
        if (keepsPace) {
            // Under steady writes a follower is never level, so it is credited with the time of the end that it
            // reached.
            caughtUpAt(reached.endOffset() >= leaderEnd ? nowMillis : lastFetchMillis);
        }
        position = reached;
        lastFetchMillis = nowMillis;
        leaderEndAtLastFetch = leaderEnd;
        return keepsPace;
    }

    /** Where the records end that it was last sent. */
    long sentOffset() {
        return sentOffset;
    }

    void sent(long endOffset) {
        sentOffset = endOffset;
    }

    void caughtUpAt(long millis) {
        caughtUpMillis = Math.max(caughtUpMillis, millis);
    }

    boolean lags(long leaderEnd, long cutoffMillis) {
        return position.endOffset() != leaderEnd && caughtUpMillis < cutoffMillis;
    }
}
