package io.rookery.coordinator.shard;

import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.concurrent.Executor;

/** One unbroken stretch of leading a partition. What was loaded, and every timer, ends with it. */
public final class ShardTerm {
    private final Scheduler scheduler;
    private final Executor mailbox;
    private final CoordinatorWriter writer;
    private boolean over;

    ShardTerm(Scheduler scheduler, Executor mailbox, CoordinatorWriter writer) {
        this.scheduler = scheduler;
        this.mailbox = mailbox;
        this.writer = writer;
    }

    public Executor mailbox() {
        return mailbox;
    }

    public CoordinatorWriter writer() {
        return writer;
    }

    public boolean isOver() {
        return over;
    }

    /** Runs a task in the mailbox, unless the term ends first. */
    public void run(Runnable task) {
        mailbox.execute(() -> {
            if (!over) {
                task.run();
            }
        });
    }

    public Timer after(long delayMillis, Runnable task) {
        return over ? Timer.NONE : scheduler.after(delayMillis, () -> run(task));
    }

    /** As {@link #after}, for a task that is too long for the timer's thread. */
    public Timer afterOnWorker(long delayMillis, Runnable task) {
        return over
                ? Timer.NONE
                : scheduler.after(delayMillis, () -> scheduler.workers().execute(() -> run(task)));
    }

    void end() {
        over = true;
        writer.close();
    }
}
