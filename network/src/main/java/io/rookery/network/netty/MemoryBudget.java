package io.rookery.network.netty;

import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.protocol.MalformedMessageException;
import io.rookery.runtime.StripedCounter;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Memory that all connections share. One that finds it spent takes it from those that have stalled, and then from those
 * that want more than itself. Failing that it is refused: were it to wait, half-read frames could wait for each other
 * for ever.
 */
final class MemoryBudget {
    static final int STALL_MILLIS = 1000;

    private record EvictionCandidate(Account account, boolean favoured, long wanted, long progressMillis) {}

    private final long limit;
    private final String refusal;
    private final Set<Account> accounts = ConcurrentHashMap.newKeySet();
    private final StripedCounter taken;
    // Held by evicted connections, whose own loops have yet to free it.
    private final AtomicLong leaving = new AtomicLong();

    private MemoryBudget(long limit, String refusal) {
        this.limit = limit;
        taken = StripedCounter.forLimit(limit);
        this.refusal = refusal;
    }

    static MemoryBudget unlimited() {
        return new MemoryBudget(Long.MAX_VALUE, "");
    }

    static MemoryBudget forReceiving(long limit) {
        return new MemoryBudget(
                limit,
                "unfinished requests hold all the memory for them. Send smaller ones, or raise rookery.max.receiving.bytes");
    }

    static MemoryBudget forBacklog(long limit) {
        return new MemoryBudget(
                limit,
                "unread answers and waiting requests hold all the memory for them. Read sooner, or raise rookery.max.backlog.bytes");
    }

    /** The consumer is called on the loop, and must close the connection. */
    Account open(ConnectionLoop loop, Consumer<MalformedMessageException> onEviction) {
        return new Account(loop, onEviction);
    }

    boolean hasRoomFor(long bytes) {
        return !taken.isAbove(limit - bytes);
    }

    boolean isHalfSpent() {
        return taken.isAbove(limit / 2);
    }

    private synchronized boolean makeRoom(Account requester) {
        long stalledBefore = requester.loop.monotonicMillis() - STALL_MILLIS;
        List<EvictionCandidate> candidates = accounts.stream()
                .filter(other -> other != requester && other.held > 0)
                .map(other -> new EvictionCandidate(other, other.favoured, other.wanted, other.progressMillis))
                .filter(candidate ->
                        candidate.progressMillis() <= stalledBefore || candidate.wanted() > requester.wanted)
                .sorted(Comparator.comparing(EvictionCandidate::favoured)
                        .thenComparingLong(EvictionCandidate::progressMillis))
                .toList();
        for (EvictionCandidate candidate : candidates) {
            boolean spared = candidate.favoured() && candidate.progressMillis() > stalledBefore;
            if (spared ? requester.favoured && excess() > limit / 4 : excess() > 0) {
                candidate.account().evict();
            }
        }
        // A loop that is slow to free what was evicted must not let the others take memory without end.
        return requester.favoured
                ? excess() <= limit / 4
                : excess() <= 0 && taken.sum() - requester.held - limit <= limit / 2;
    }

    private long excess() {
        return taken.sum() - leaving.get() - limit;
    }

    /** One connection's share, to be used on its loop. */
    final class Account {
        private final ConnectionLoop loop;
        private final Consumer<MalformedMessageException> onEviction;
        private volatile long held;
        private volatile long wanted;
        private volatile boolean favoured;
        private volatile long progressMillis;
        private volatile long evictedBytes;
        private boolean listed;
        private boolean closed;

        private Account(ConnectionLoop loop, Consumer<MalformedMessageException> onEviction) {
            this.loop = loop;
            this.onEviction = onEviction;
        }

        /**
         * Holds this much from now on, or throws a {@link MalformedMessageException}.
         *
         * @param eventualBytes how much it will need in the end
         * @param favoured whether it may go a quarter over the limit, and while it moves yields only to its like, so
         *     that large writes cannot crowd it out
         */
        void hold(long bytes, long eventualBytes, boolean favoured) {
            long before = held;
            if (bytes == before || closed) {
                return;
            }
            if (before == 0) {
                progressed();
                listed = listed || accounts.add(this);
            }
            wanted = eventualBytes;
            this.favoured = favoured;
            held = bytes;
            taken.add(bytes - before);
            if (evictedBytes > bytes) {
                leaveOnly(bytes);
            }
            if (bytes > before && taken.isAbove(limit) && !makeRoom(this)) {
                held = before;
                taken.add(before - bytes);
                throw new MalformedMessageException(refusal);
            }
        }

        void giveBack() {
            hold(0, 0, false);
        }

        void progressed() {
            progressMillis = loop.monotonicMillis();
        }

        void close() {
            giveBack();
            closed = true;
            if (listed) {
                synchronized (MemoryBudget.this) {
                    accounts.remove(this);
                    leaveOnly(0);
                }
            }
        }

        private void leaveOnly(long bytes) {
            synchronized (MemoryBudget.this) {
                leaving.addAndGet(bytes - evictedBytes);
                evictedBytes = bytes;
            }
        }

        private void evict() {
            accounts.remove(this);
            evictedBytes = held;
            leaving.addAndGet(evictedBytes);
            loop.execute(() -> onEviction.accept(new MalformedMessageException(refusal)));
        }
    }
}
