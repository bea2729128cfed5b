package io.rookery.runtime;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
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
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private int limit;
    private int running;

    WorkerPool(ExecutorService threads, int limit) {
        this.threads = threads;
        this.limit = limit;
    }

    @Override
    public void execute(Runnable task) {
        if (!threads.isShutdown()) {
            synchronized (this) {
                waiting.add(task);
            }
            startThreads();
        }
    }

    void resize(int newLimit) {
        synchronized (this) {
            limit = newLimit;
        }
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

    private synchronized @Nullable Runnable claim() {
        if (running >= limit || waiting.isEmpty()) {
            return null;
        }
        running++;
        return waiting.remove();
    }

    private synchronized @Nullable Runnable finishAndClaim() {
        running--;
        return claim();
    }
}
