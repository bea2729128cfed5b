package io.rookery.network.netty;

import io.netty.channel.EventLoop;
import io.rookery.network.pipeline.ConnectionLoop;
import io.rookery.runtime.Timer;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** An event loop of Netty's. */
record NettyLoop(EventLoop eventLoop) implements ConnectionLoop {
    @Override
    public boolean offer(Runnable task) {
        try {
            eventLoop.execute(task);
            return true;
        } catch (RejectedExecutionException ended) {
            return false;
        }
    }

    @Override
    public Timer after(long delayMillis, Runnable task) {
        Future<?> scheduled = eventLoop.schedule(task, delayMillis, TimeUnit.MILLISECONDS);
        return () -> scheduled.cancel(false);
    }

    @Override
    public long monotonicMillis() {
        return TimeUnit.NANOSECONDS.toMillis(eventLoop.ticker().nanoTime());
    }
}
