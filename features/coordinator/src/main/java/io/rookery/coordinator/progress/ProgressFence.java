package io.rookery.coordinator.progress;

import io.rookery.protocol.LeaderAndEpoch;

/**
 * Who may change a key. The ids are random numbers that callers choose. A call names the id that it expects to replace,
 * so a late copy of it finds another, and does nothing.
 *
 * @param leaderEpoch the latest in which the key was opened
 * @param leaseId of the last open, or of the change that has ended its lease
 * @param holder the broker that made the last open
 * @param sequence how many writes the lease has made, or -1 if none is in force
 * @param changeId of the last change without a lease
 */
record ProgressFence(int leaderEpoch, long leaseId, int holder, long sequence, long changeId) {
    private static final long NO_LEASE = -1;

    static final int NO_HOLDER = -1;
    static final ProgressFence UNUSED = new ProgressFence(LeaderAndEpoch.NO_EPOCH, 0, NO_HOLDER, NO_LEASE, 0);

    boolean isLeased() {
        return sequence != NO_LEASE;
    }

    boolean isLeasedAs(long id) {
        return isLeased() && leaseId == id;
    }

    ProgressFence opened(int epoch, long id, int broker) {
        return new ProgressFence(epoch, id, broker, 0, changeId);
    }

    ProgressFence written() {
        return new ProgressFence(leaderEpoch, leaseId, holder, sequence + 1, changeId);
    }

    ProgressFence changed(long id) {
        return new ProgressFence(leaderEpoch, leaseId, holder, sequence, id);
    }

    ProgressFence revoked(long id) {
        return new ProgressFence(leaderEpoch, id, holder, NO_LEASE, changeId);
    }
}
