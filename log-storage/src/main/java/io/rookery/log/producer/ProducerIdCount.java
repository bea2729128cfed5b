package io.rookery.log.producer;

import io.rookery.log.local.LocalLog;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How many producers all the logs of a broker remember. It rises with each new one, and falls only when it is counted
 * again. At the limit newcomers are refused: to forget recent ones instead would let their retries in twice.
 */
final class ProducerIdCount {
    private final AtomicLong count = new AtomicLong();
    private volatile long limit = Long.MAX_VALUE;

    void limitTo(long newLimit) {
        limit = newLimit;
    }

    boolean isFull() {
        return count.get() >= limit;
    }

    boolean isNearlyFull() {
        return count.get() >= limit - limit / 8;
    }

    void add(int newcomers) {
        if (newcomers > 0) {
            count.addAndGet(newcomers);
        }
    }

    synchronized void recount(Collection<LocalLog> logs) {
        long before = count.get();
        long found = 0;
        for (LocalLog log : logs) {
            synchronized (log.state) {
                found += log.state.producers.size();
            }
        }
        count.addAndGet(found - before);
    }

    ApiException refusal() {
        return new ApiException(
                ErrorCode.POLICY_VIOLATION,
                "The broker remembers %d producer ids, which is its limit. Reuse producers, lower producer.id.expiration.ms, or raise rookery.max.producer.ids."
                        .formatted(limit));
    }
}
