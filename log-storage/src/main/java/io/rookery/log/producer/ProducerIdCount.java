package io.rookery.log.producer;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * How many producers all the logs of a broker remember. It rises with each new one, and falls only when it is counted
 * again. At the limit new ones are refused: to forget recent ones instead would let their retries in twice.
 */
public final class ProducerIdCount {
    private final AtomicLong count = new AtomicLong();
    private volatile long limit = Long.MAX_VALUE;

    public void limitTo(long newLimit) {
        limit = newLimit;
    }

    public boolean isFull() {
        return count.get() >= limit;
    }

    public boolean isNearlyFull() {
        return count.get() >= limit - limit / 8;
    }

    public void add(int newIds) {
        if (newIds > 0) {
            count.addAndGet(newIds);
        }
    }

    /** Ids that come while the logs are counted stay counted. */
    public synchronized void recount(LongSupplier countInLogs) {
        long before = count.get();
        count.addAndGet(countInLogs.getAsLong() - before);
    }

    public ApiException refusal() {
        return new ApiException(
                ErrorCode.POLICY_VIOLATION,
                "The broker remembers %d producer ids, which is its limit. Reuse producers, lower producer.id.expiration.ms, or raise rookery.max.producer.ids."
                        .formatted(limit));
    }
}
