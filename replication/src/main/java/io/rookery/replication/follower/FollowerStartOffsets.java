package io.rookery.replication.follower;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Stores the start offsets that followers take from their leader, beside the fetching. The leader is told of one only
 * once it would survive a crash, since that is what it promises to whoever deleted the records.
 */
final class FollowerStartOffsets {
    private static final long HURRIED_WAIT_MILLIS = 10;

    private final FollowerSession session;
    private final Executor loop;
    private final Set<PartitionFetchState> storing = new HashSet<>();

    FollowerStartOffsets(FollowerSession session, Executor loop) {
        this.session = session;
        this.loop = loop;
    }

    void storeIfRaised(PartitionFetchState partition) {
        long offset = partition.replica().log().startOffset();
        if (offset < partition.storedStartOffset()) {
            partition.setStoredStartOffset(offset);
        } else if (offset > partition.storedStartOffset() && storing.add(partition)) {
            partition
                    .replica()
                    .log()
                    .storeStartOffset()
                    .whenCompleteAsync(
                            (done, failure) -> {
                                storing.remove(partition);
                                if (failure == null) {
                                    partition.setStoredStartOffset(offset);
                                    session.moved(partition);
                                    storeIfRaised(partition);
                                }
                            },
                            loop);
        }
    }

    /** Nothing can be told to the leader while it holds a fetch. */
    long maxWaitMillis() {
        return storing.isEmpty() ? Long.MAX_VALUE : HURRIED_WAIT_MILLIS;
    }
}
