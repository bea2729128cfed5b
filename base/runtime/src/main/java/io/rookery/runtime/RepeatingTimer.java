package io.rookery.runtime;

import java.util.concurrent.Executor;

/** Sets the next timer only after a run ends, so that runs of a slow task never overlap. */
final class RepeatingTimer implements Timer {
    private final Scheduler scheduler;
    private final long pauseMillis;
    private final Executor executor;
    private final Runnable task;
    private volatile boolean cancelled;
    private volatile Timer next = Timer.NONE;

    RepeatingTimer(Scheduler scheduler, long pauseMillis, Executor executor, Runnable task) {
        this.scheduler = scheduler;
        this.pauseMillis = pauseMillis;
        this.executor = executor;
        this.task = task;
    }

    Timer arm() {
        next = scheduler.after(pauseMillis, () -> executor.execute(this::run));
        return this;
    }

    private void run() {
        if (cancelled) {
            return;
        }
        try {
            task.run();
        } finally {
            arm();
        }
    }

    @Override
    public void cancel() {
        cancelled = true;
        next.cancel();
    }
}
