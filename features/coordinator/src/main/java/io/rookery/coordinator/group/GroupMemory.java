package io.rookery.coordinator.group;

import io.rookery.runtime.Clock;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.Quoting;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The heap that all of a broker's groups take. Only growth is refused: what the log holds is always loaded. */
final class GroupMemory {
    private static final Logger LOG = LoggerFactory.getLogger(GroupMemory.class);

    /** Who asks. New groups are refused first, so that a flood of them leaves room for those that are at work. */
    enum Claim {
        NEW_GROUP(7),
        GROWING_GROUP(8),
        KNOWN_MEMBER(9);

        private final int eighths;

        Claim(int eighths) {
            this.eighths = eighths;
        }
    }

    static final String FULL =
            "The broker's groups fill the memory for them. Delete unused groups, or raise the heap or rookery.max.group.bytes.";

    private final long limit;
    private final AtomicLong taken = new AtomicLong();
    private final LogThrottle log;

    GroupMemory(long limit, Clock clock) {
        this.limit = limit;
        log = new LogThrottle(LOG::warn, clock::monotonicMillis);
    }

    void add(long change) {
        taken.addAndGet(change);
    }

    boolean isHalfFull() {
        return taken.get() > limit / 2;
    }

    /** Most of the answers have no field for a reason, so a refusal is also logged. */
    boolean admits(String groupId, Claim claim, long moreBytes) {
        if (moreBytes <= 0 || taken.get() + moreBytes <= limit / 8.0 * claim.eighths) {
            return true;
        }
        log.log("Refusing to let group " + Quoting.quote(groupId) + " grow. " + FULL);
        return false;
    }
}
