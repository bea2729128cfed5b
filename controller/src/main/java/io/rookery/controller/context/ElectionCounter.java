package io.rookery.controller.context;

import io.rookery.registry.topics.PartitionState;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the changes of leader that a broker has stored as controller. Any thread may read it. */
public final class ElectionCounter {
    private final AtomicLong all = new AtomicLong();
    private final AtomicLong unclean = new AtomicLong();

    public void stored(PartitionState before, PartitionState after) {
        if (after.hasLeader() && after.leader() != before.leader()) {
            all.incrementAndGet();
            if (!before.eligibility().holders().containsKey(after.leader())) {
                unclean.incrementAndGet();
            }
        }
    }

    public long all() {
        return all.get();
    }

    public long unclean() {
        return unclean.get();
    }
}
