package io.rookery.runtime;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Real threads: a timing wheel, the pools and the lanes. Idle threads of the last two end. */
public final class ThreadScheduler implements Scheduler {
    private static final Logger LOG = LoggerFactory.getLogger(ThreadScheduler.class);
    private static final int IDLE_SECONDS = 60;
    private static final int CLOSE_SECONDS = 60;
    // Even on one core, one long task must not hold up all the short ones.
    private static final int MIN_WORKERS = 2;

    private final String prefix;
    private final TimingWheel wheel;
    private final List<ThreadPoolExecutor> pools = new CopyOnWriteArrayList<>();
    private final WorkerPool workers;
    private final WorkerPool diskWorkers;
    private final WorkerPool clientReaders;
    private final WorkerPool brokerReaders;
    private volatile boolean closed;

    /** The prefix starts the name of every thread. */
    public ThreadScheduler(String prefix, int diskThreads) {
        this.prefix = prefix;
        this.wheel = new TimingWheel(threads("timer"));
        this.workers =
                workerPool("worker", Math.max(MIN_WORKERS, Runtime.getRuntime().availableProcessors()));
        this.diskWorkers = workerPool("disk", diskThreads);
        this.clientReaders = workerPool("client-reader", diskThreads);
        this.brokerReaders = workerPool("broker-reader", diskThreads);
    }

    @Override
    public Timer after(long delayMillis, Runnable task) {
        return wheel.after(delayMillis, task);
    }

    @Override
    public Executor workers() {
        return workers;
    }

    @Override
    public Executor diskWorkers() {
        return diskWorkers;
    }

    @Override
    public Executor clientReaders() {
        return clientReaders;
    }

    @Override
    public Executor brokerReaders() {
        return brokerReaders;
    }

    @Override
    public void resizeDiskPools(int threads) {
        List.of(diskWorkers, clientReaders, brokerReaders).forEach(pool -> pool.resize(threads));
    }

    @Override
    public Executor lane(String name) {
        return pool(name, 1, 1, new LinkedBlockingQueue<>());
    }

    @Override
    public Executor pool(String name, int threads) {
        return workerPool(name, threads);
    }

    @Override
    public void close() {
        closed = true;
        wheel.stop();
        // No interrupts: one would close any file that its thread is using.
        pools.forEach(ThreadPoolExecutor::shutdown);
        try {
            for (ThreadPoolExecutor pool : pools) {
                if (!pool.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS)) {
                    LOG.warn("A task of {} still runs {} s after the close", prefix, CLOSE_SECONDS);
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private WorkerPool workerPool(String name, int limit) {
        return new WorkerPool(pool(name, 0, Integer.MAX_VALUE, new SynchronousQueue<>()), limit);
    }

    private ThreadPoolExecutor pool(String name, int coreSize, int maxSize, BlockingQueue<Runnable> queue) {
        var pool = new ThreadPoolExecutor(
                coreSize,
                maxSize,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                queue,
                threads(name),
                new ThreadPoolExecutor.DiscardPolicy());
        pool.allowCoreThreadTimeOut(true);
        pools.add(pool);
        if (closed) {
            pool.shutdown();
        }
        return pool;
    }

    private ThreadFactory threads(String name) {
        var count = new AtomicInteger();
        return task -> {
            var thread = new Thread(task, prefix + "-" + name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            thread.setUncaughtExceptionHandler(
                    (failed, cause) -> LOG.error("A task failed on {}", failed.getName(), cause));
            return thread;
        };
    }
}
