package io.rookery.replication.follower;

import io.rookery.replication.replica.Replica;
import io.rookery.runtime.RateLimit;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A fetcher's part in the follower's throttle. Throttled partitions wait outside the session, and enter it a few at a
 * time, each with a share of the bytes that have accrued. So the others are fetched as if they were alone.
 */
final class FollowerThrottle {
    private static final int MAX_AT_ONCE = 32;

    private final int brokerId;
    private final RateLimit limit;
    private final FollowerSession session;
    private final Set<PartitionFetchState> waiting = new LinkedHashSet<>();
    private final Set<PartitionFetchState> entered = new LinkedHashSet<>();
    private long reserved;
    private long used;

    FollowerThrottle(int brokerId, RateLimit limit, FollowerSession session) {
        this.brokerId = brokerId;
        this.limit = limit;
        this.session = session;
    }

    /** Puts a partition in the session or in the queue. Not while a request is in flight. */
    void add(PartitionFetchState partition) {
        if (isThrottled(partition)) {
            waiting.add(partition);
        } else {
            partition.setShare(PartitionFetchState.UNLIMITED);
            session.add(partition);
        }
    }

    void remove(PartitionFetchState partition) {
        waiting.remove(partition);
        entered.remove(partition);
        session.remove(partition.replica().id());
    }

    /** Follows a change of the settings. Not while a request is in flight. */
    void review(Collection<PartitionFetchState> partitions) {
        for (PartitionFetchState partition : partitions) {
            boolean isQueuedOrEntered = waiting.contains(partition) || entered.contains(partition);
            if (isQueuedOrEntered ? !isThrottled(partition) : isThrottled(partition) && session.contains(partition)) {
                remove(partition);
                add(partition);
            }
        }
    }

    /** Lets in whoever is due. Returns how long the next request may take before the queue needs another look. */
    long beginRound() {
        if (!entered.isEmpty() && limit.isOverdrawn()) {
            List.copyOf(entered).forEach(this::requeue);
        }
        if (!canAdmit()) {
            return Long.MAX_VALUE;
        }
        reserved = limit.reserve();
        if (reserved == 0) {
            return Math.max(1, limit.waitMillis());
        }
        long share = Math.max(1, reserved / Math.min(MAX_AT_ONCE, entered.size() + waiting.size()));
        boolean anyMayBeLevel = false;
        while (canAdmit()) {
            PartitionFetchState partition = waiting.iterator().next();
            waiting.remove(partition);
            entered.add(partition);
            partition.setShare(share);
            if (partition.hasHeard()) {
                session.add(partition);
            } else {
                session.addExpectingAnswer(partition);
                anyMayBeLevel = true;
            }
        }
        // With nothing to send for these, the leader would hold the request, and with it the queue.
        return anyMayBeLevel ? 0 : Long.MAX_VALUE;
    }

    /**
     * A partition stays in the session until it gets records: a batch larger than its share comes only at a response's
     * front.
     */
    void onFetched(PartitionFetchState partition, int bytes) {
        boolean wasEntered = !entered.isEmpty() && entered.contains(partition);
        boolean throttled = isThrottled(partition);
        if (wasEntered || throttled) {
            used += bytes;
        }
        if (wasEntered && !throttled) {
            entered.remove(partition);
            partition.setShare(PartitionFetchState.UNLIMITED);
        } else if (throttled && (bytes > 0 || !wasEntered) && session.contains(partition)) {
            requeue(partition);
        }
    }

    void endRound() {
        if (reserved > 0 || used > 0) {
            limit.settle(reserved, used);
            reserved = 0;
            used = 0;
        }
    }

    private boolean canAdmit() {
        return !waiting.isEmpty() && entered.size() < MAX_AT_ONCE;
    }

    private void requeue(PartitionFetchState partition) {
        remove(partition);
        waiting.add(partition);
    }

    private boolean isThrottled(PartitionFetchState partition) {
        Replica replica = partition.replica();
        return partition.lags()
                && limit.isSet()
                && (replica.throttle().limits(brokerId)
                        || replica.policy()
                                .throttledFollowers()
                                .contains(replica.id().partition(), brokerId));
    }
}
