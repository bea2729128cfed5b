package io.rookery.coordinator.progress;

import io.rookery.runtime.Clock;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.StripedCounter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The heap that the store's partitions take on one broker. Only growth is refused: what the log holds is always loaded. */
final class ProgressMemory {
    static final String FULL = "The memory for __rookery_progress is full on the broker that leads this part of it."
            + " Delete what is unused, or raise the heap or rookery.max.progress.bytes.";

    private static final Logger LOG = LoggerFactory.getLogger(ProgressMemory.class);

    private final long limit;
    private final StripedCounter taken;
    private final LogThrottle log;

    ProgressMemory(long limit, Clock clock) {
        this.limit = limit;
        taken = StripedCounter.forLimit(limit);
        log = new LogThrottle(LOG::warn, clock::monotonicMillis);
    }

    long taken() {
        return taken.sum();
    }

    void add(long change) {
        taken.add(change);
    }

    /** New keys are refused first, so that a flood of them leaves room for those that are at work. */
    boolean admits(long moreBytes, boolean forNewKey) {
        if (moreBytes <= 0 || !taken.isAbove((forNewKey ? limit - limit / 8 : limit) - moreBytes)) {
            return true;
        }
        log.log(FULL);
        return false;
    }
}
