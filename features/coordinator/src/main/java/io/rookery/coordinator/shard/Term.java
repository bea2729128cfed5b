package io.rookery.coordinator.shard;

import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.concurrent.Executor;

/** One unbroken stretch of leading a partition. What was loaded, and every timer, ends with it. */
public final class Term {
    private final Scheduler scheduler;
    private final Executor mailbox;
    private final LogWriter writer;
    private boolean over;

    Term(Scheduler scheduler, Executor mailbox, LogWriter writer) {
        this.scheduler = scheduler;
        this.mailbox = mailbox;
        this.writer = writer;
    }

    public Executor mailbox() {
        return mailbox;
    }

    public LogWriter writer() {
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

    void end() {
        over = true;
        writer.close();
    }
}
