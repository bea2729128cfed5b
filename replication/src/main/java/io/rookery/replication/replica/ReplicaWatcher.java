package io.rookery.replication.replica;

/** Hears of a replica's changes, on the thread that made them. It must be brief and take no lock. */
public interface ReplicaWatcher {
    /** What changed. */
    enum Change {
        END_OFFSET,
        HIGH_WATERMARK,
        START_OFFSET,
        FOLLOWER_START_OFFSET,
        THROTTLE,
        RELEASE,
        ROLE
    }

    void changed(Change change);
}
