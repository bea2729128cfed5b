package io.rookery.runtime;

import java.util.concurrent.Executor;

/**
 * The only source of threads. No task may wait for another: a simulation runs all of them on one thread.
 * Tasks given after the close are dropped.
 */
public interface Scheduler extends AutoCloseable {
    /** Runs a brief task once, on the timing wheel's thread. */
    Timer after(long delayMillis, Runnable task);

    /** The pool for work that computes. It has a thread for each core, so none of it may wait for a disk. */
    Executor workers();

    /** The pool for writing, syncing, opening and deleting files. Acknowledgements wait for it. */
    Executor diskWorkers();

    /** The pool for clients' reads of data that may have left the page cache. */
    Executor clientReaders();

    /** The same for followers and coordinators, which must not queue behind clients. */
    Executor brokerReaders();

    /** Sets how many tasks each of the three pools that wait for disks runs at once. */
    void resizeDiskPools(int threads);

    /** A new queue with its own thread, which runs one task at a time in the order given. */
    Executor lane(String name);

    /** A new pool that runs so many tasks at once, for code that is not ours and may block. */
    default Executor pool(String name, int threads) {
        return lane(name);
    }

    /** Runs a task on the executor again and again, with a pause before each run. */
    default Timer every(long pauseMillis, Executor executor, Runnable task) {
        return new RepeatingTimer(this, pauseMillis, executor, task).arm();
    }

    /** Drops the timers, lets queued tasks finish, and ends the threads. */
    @Override
    void close();
}
