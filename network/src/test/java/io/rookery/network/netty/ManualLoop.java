package io.rookery.network.netty;

import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.runtime.Timer;

/** Runs tasks at once, and tells the time that a test sets. Its timers never fire. */
final class ManualLoop implements ConnectionLoop {
    long nowMillis;

    @Override
    public boolean offer(Runnable task) {
        task.run();
        return true;
    }

    @Override
    public Timer after(long delayMillis, Runnable task) {
        return Timer.NONE;
    }

    @Override
    public long monotonicMillis() {
        return nowMillis;
    }
}
