package io.rookery.coordinator.transaction;

import io.rookery.coordinator.membership.HeapSizes;
import io.rookery.runtime.Clock;
import io.rookery.runtime.LogThrottle;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.StripedCounter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heap that all of a broker's transactional ids take. Only growth is refused: what the log holds is always loaded.
 */
final class TransactionMemory {
    static final String FULL =
            "The broker's transactional ids fill the memory for them. Reuse ids, lower transactional.id.expiration.ms, or raise the heap or rookery.max.transaction.bytes.";

    private static final Logger LOG = LoggerFactory.getLogger(TransactionMemory.class);
    private static final int ID_BYTES = 400;
    private static final int PARTITION_BYTES = 150;

    private final long limit;
    private final StripedCounter taken;
    private final LogThrottle log;

    TransactionMemory(long limit, Clock clock) {
        this.limit = limit;
        taken = StripedCounter.forLimit(limit);
        log = new LogThrottle(LOG::warn, clock::monotonicMillis);
    }

    static long weigh(String id, @Nullable TransactionState state) {
        return state == null
                ? 0
                : weighIdle(id) + (long) PARTITION_BYTES * state.partitions().size();
    }

    void add(long change) {
        taken.add(change);
    }

    /** Well before new ids are refused, so that there is time to make room. */
    boolean isNearlyFull() {
        return taken.isAbove(limit / 4 * 3);
    }

    /** New ids are refused first, so that a flood of them leaves room for the transactions of those that exist. */
    boolean admits(String id, @Nullable TransactionState state, TransactionStep step) {
        if (state == null && step instanceof TransactionStep.StoreWithNewId) {
            return fits(id, weighIdle(id), limit / 8 * 7);
        }
        return !(step instanceof TransactionStep.Store store)
                || fits(id, weigh(id, store.next()) - weigh(id, state), limit);
    }

    void noteEarlyExpiry(long idleMillis) {
        log.log("Forgetting transactional ids that have been unused for only " + idleMillis + " ms. " + FULL);
    }

    /** Most of the answers have no field for a reason, so a refusal is also logged. */
    private boolean fits(String id, long moreBytes, long room) {
        if (moreBytes <= 0 || !taken.isAbove(room - moreBytes)) {
            return true;
        }
        log.log("Refusing a request of transactional id " + Quoting.quote(id) + ". " + FULL);
        return false;
    }

    private static long weighIdle(String id) {
        return ID_BYTES + HeapSizes.of(id);
    }
}
