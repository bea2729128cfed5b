package io.rookery.network;

import io.rookery.protocol.MalformedMessageException;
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

    private record Rival(Account account, long wanted, long progressMillis) {}

    private final long limit;
    private final String refusal;
    private final Set<Account> accounts = ConcurrentHashMap.newKeySet();
    private final AtomicLong taken = new AtomicLong();
    // Held by evicted connections, whose own loops have yet to free it.
    private final AtomicLong leaving = new AtomicLong();

    private MemoryBudget(long limit, String refusal) {
        this.limit = limit;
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
    Account open(Loop loop, Consumer<MalformedMessageException> onEviction) {
        return new Account(loop, onEviction);
    }

    private synchronized boolean makeRoom(Account asker, long ceiling) {
        long stalledBefore = asker.loop.monotonicMillis() - STALL_MILLIS;
        List<Rival> rivals = accounts.stream()
                .filter(other -> other != asker && other.held > 0)
                .map(other -> new Rival(other, other.wanted, other.progressMillis))
                .filter(rival -> rival.progressMillis() <= stalledBefore || rival.wanted() > asker.wanted)
                .sorted(Comparator.comparingLong(Rival::progressMillis))
                .toList();
        for (Rival rival : rivals) {
            if (taken.get() - leaving.get() > ceiling) {
                rival.account().evict();
            }
        }
        // A loop that is slow to free what was evicted must not let the others take memory without end.
        return taken.get() - leaving.get() <= ceiling && taken.get() - asker.held <= limit + limit / 2;
    }

    /** One connection's share, to be used on its loop. */
    final class Account {
        private final Loop loop;
        private final Consumer<MalformedMessageException> onEviction;
        private volatile long held;
        private volatile long wanted;
        private volatile long progressMillis;
        private long evictedBytes;
        private boolean listed;
        private boolean closed;

        private Account(Loop loop, Consumer<MalformedMessageException> onEviction) {
            this.loop = loop;
            this.onEviction = onEviction;
        }

        /**
         * Holds this much from now on, or throws a {@link MalformedMessageException}.
         *
         * @param eventualBytes how much it will need in the end
         * @param favoured whether it may go a quarter over the limit, so that large requests cannot crowd it out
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
            held = bytes;
            long total = taken.addAndGet(bytes - before);
            if (bytes > before
                    && total > limit
                    && !makeRoom(this, limit)
                    && (!favoured || taken.get() - leaving.get() - limit > limit / 4)) {
                held = before;
                taken.addAndGet(before - bytes);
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
                    leaving.addAndGet(-evictedBytes);
                    evictedBytes = 0;
                }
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
