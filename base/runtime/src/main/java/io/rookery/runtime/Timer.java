package io.rookery.runtime;

/** A task that waits for its time. */
public interface Timer {
    /** Stands in where no task waits. */
    Timer NONE = () -> {};

    /** Drops the task, unless it has started. */
    void cancel();
}
