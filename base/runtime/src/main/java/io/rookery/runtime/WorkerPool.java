package io.rookery.runtime;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a bounded number of tasks at once, on a cached pool. A fixed pool would start a thread for each task until it is
 * full and then use them in turn, so a few periodic tasks would keep all of them alive.
 */
final class WorkerPool implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerPool.class);

    private final ExecutorService threads;
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger running = new AtomicInteger();
    private volatile int limit;

    WorkerPool(ExecutorService threads, int limit) {
        this.threads = threads;
        this.limit = limit;
    }

    @Override
    public void execute(Runnable task) {
        if (!threads.isShutdown()) {
            waiting.add(task);
            startThreads();
        }
    }

    void resize(int newLimit) {
        limit = newLimit;
        startThreads();
    }

    private void startThreads() {
        for (Runnable task = claim(); task != null; task = claim()) {
            Runnable first = task;
            threads.execute(() -> work(first));
        }
    }

    private void work(Runnable first) {
        for (Runnable task = first; task != null; task = finishAndClaim()) {
            try {
                task.run();
            } catch (Throwable failure) {
                LOG.error("A task failed on {}", Thread.currentThread().getName(), failure);
            }
        }
    }

    // Without a lock, behind which every loop would wait while its holder is off the processor. Whoever gives up a
    // place looks at the queue afterwards, so a task that found all places taken is not left there.
    private @Nullable Runnable claim() {
        while (!waiting.isEmpty()) {
            int taken = running.get();
            if (taken >= limit) {
                return null;
            }
            if (running.compareAndSet(taken, taken + 1)) {
                Runnable task = waiting.poll();
                if (task != null) {
                    return task;
                }
                running.decrementAndGet();
            }
        }
        return null;
    }

    private @Nullable Runnable finishAndClaim() {
        Runnable next = running.get() <= limit ? waiting.poll() : null;
        if (next != null) {
            return next;
        }
        running.decrementAndGet();
        return claim();
    }
}
