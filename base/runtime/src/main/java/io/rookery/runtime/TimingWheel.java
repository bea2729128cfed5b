package io.rookery.runtime;

import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Netty's wheel, behind a list for each thread. Nearly every request starts a time-out and cancels it within a tick. On
 * the wheel, both would go through queues that all loops share, and be work for its one thread. So a long timer first
 * waits in its thread's list, and reaches the wheel only if it outlasts that.
 */
final class TimingWheel {
    private static final int TICK_MILLIS = 10;
    private static final int SLOTS = 1024;
    // A list is emptied within two ticks, so no timer is late for having waited there.
    private static final int MIN_LISTED_MILLIS = 5 * TICK_MILLIS;

    private final Clock clock = new SystemClock();
    private final HashedWheelTimer wheel;
    private final Stripes<NewTimers> lists = new Stripes<>(NewTimers::new);
    private volatile boolean stopped;

    TimingWheel(ThreadFactory thread) {
        wheel = new HashedWheelTimer(thread, TICK_MILLIS, TimeUnit.MILLISECONDS, SLOTS, false);
    }

    Timer after(long delayMillis, Runnable task) {
        long delayNanos = TimeUnit.MILLISECONDS.toNanos(delayMillis);
        if (delayMillis < MIN_LISTED_MILLIS || stopped) {
            Timeout timeout = place(delayNanos, task);
            return timeout == null ? Timer.NONE : timeout::cancel;
        }
        var timer = new ListedTimer(delayNanos, task);
        lists.own().add(timer);
        return timer;
    }

    void stop() {
        stopped = true;
        wheel.stop();
    }

    private @Nullable Timeout place(long delayNanos, Runnable task) {
        try {
            return wheel.newTimeout(timeout -> task.run(), delayNanos, TimeUnit.NANOSECONDS);
        } catch (IllegalStateException ended) {
            return null;
        }
    }

    private final class NewTimers {
        private @Nullable List<ListedTimer> timers;

        void add(ListedTimer timer) {
            synchronized (this) {
                if (timers != null) {
                    timers.add(timer);
                    return;
                }
                timers = new ArrayList<>(List.of(timer));
            }
            place(0, () -> take().forEach(ListedTimer::moveToWheel));
        }

        private synchronized List<ListedTimer> take() {
            List<ListedTimer> taken = timers == null ? List.of() : timers;
            timers = null;
            return taken;
        }
    }

    private final class ListedTimer implements Timer {
        private final long startNanos = clock.monotonicNanos();
        private final long delayNanos;
        private volatile @Nullable Runnable task;
        private volatile @Nullable Timeout placed;

        ListedTimer(long delayNanos, Runnable task) {
            this.delayNanos = delayNanos;
            this.task = task;
        }

        @Override
        public void cancel() {
            task = null;
            Timeout timeout = placed;
            if (timeout != null) {
                timeout.cancel();
            }
        }

        void moveToWheel() {
            if (task != null) {
                placed = place(Math.max(0, delayNanos - (clock.monotonicNanos() - startNanos)), this::run);
                // A cancellation that came just now has found nothing to take off the wheel.
                if (task == null) {
                    cancel();
                }
            }
        }

        private void run() {
            Runnable due = task;
            task = null;
            if (due != null) {
                due.run();
            }
        }
    }
}
