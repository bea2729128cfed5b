package io.rookery.runtime;

import java.util.concurrent.Executor;

/**
 * The only source of threads. No task may wait for another: a simulation runs all of them on one thread.
 * Tasks given after the close are dropped.
 */
public interface Scheduler extends AutoCloseable {
    /** Runs a brief task once, on the timing wheel's thread. */
    Timer after(long delayMillis, Runnable task);

    /** The shared pool for work that may wait for the disk or compute for long. */
    Executor workers();

    /** Sets the most threads of that pool, if it has threads of its own. */
    default void resizeWorkers(int threads) {}

    /** A new queue with its own thread, which runs one task at a time in the order given. */
    Executor lane(String name);

    /** Runs a task on the executor again and again, with a pause before each run. */
    default Timer every(long pauseMillis, Executor executor, Runnable task) {
        return new RepeatingTimer(this, pauseMillis, executor, task).arm();
    }

    /** Drops the timers, lets queued tasks finish, and ends the threads. */
    @Override
    void close();
}
