package io.rookery.network.pipeline;

import io.rookery.runtime.Timer;
import java.util.concurrent.Executor;

/** The one thread of a connection. Tasks given after it has ended are dropped. */
public interface ConnectionLoop extends Executor {
    /** False if the loop has ended. */
    boolean offer(Runnable task);

    /** For use on the loop, where the task runs too. */
    Timer after(long delayMillis, Runnable task);

    long monotonicMillis();

    @Override
    default void execute(Runnable task) {
        offer(task);
    }
}
