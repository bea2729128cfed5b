package io.rookery.replication.fetch;

import io.rookery.runtime.RateLimit;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * A session's part in the leader's throttle. Partitions that it holds back are parked, where fetches do not look at
 * them, until there are bytes for them. Its session's lock protects it.
 */
final class FetchByteBudget {
    private static final int PARTITIONS_PER_RELEASE = 32;
    private static final long UNASKED = -1;

    private final RateLimit limit;
    private final Set<SessionPartition> parked = new LinkedHashSet<>();
    private long reserved = UNASKED;
    private long used;

    FetchByteBudget(RateLimit limit) {
        this.limit = limit;
    }

    boolean isLimited() {
        return limit.isSet();
    }

    /** The bytes that throttled partitions may still add to the response. */
    int left() {
        if (reserved == UNASKED) {
            reserved = limit.reserve();
        }
        return (int) Math.max(0, Math.min(Integer.MAX_VALUE, reserved - used));
    }

    void use(int bytes) {
        used += bytes;
    }

    /** Ends a look at the session. Returns whether it was charged for any bytes, which must then be sent. */
    boolean settle() {
        if (reserved == UNASKED) {
            return false;
        }
        boolean charged = used > 0;
        limit.settle(reserved, used);
        reserved = UNASKED;
        used = 0;
        return charged;
    }

    long waitMillis() {
        return limit.waitMillis();
    }

    boolean hasParked() {
        return !parked.isEmpty();
    }

    void park(SessionPartition partition) {
        parked.add(partition);
    }

    void drop(SessionPartition partition) {
        if (hasParked()) {
            parked.remove(partition);
        }
    }

    /** Hands back those that have waited longest, if their time has come. */
    void release(Set<SessionPartition> active) {
        if (hasParked() && waitMillis() == 0) {
            Iterator<SessionPartition> oldest = parked.iterator();
            for (int count = 0; count < PARTITIONS_PER_RELEASE && oldest.hasNext(); count++) {
                active.add(oldest.next());
                oldest.remove();
            }
        }
    }
}
