package io.rookery.coordinator.group;

import io.rookery.coordinator.PartitionLog;
import io.rookery.coordinator.store.LogWriter;
import io.rookery.runtime.Timer;
import java.util.concurrent.Executor;

/** One unbroken stretch of leading a partition. Its groups and timers end with it. */
final class Term {
    final Shared shared;
    final Executor mailbox;
    final LogWriter writer;
    private boolean over;

    Term(Shared shared, Executor mailbox, PartitionLog log, int leaderEpoch) {
        this.shared = shared;
        this.mailbox = mailbox;
        writer = new LogWriter(log, leaderEpoch, shared.config().offsets().compression(), shared.clock(), mailbox);
    }

    boolean isOver() {
        return over;
    }

    /** Runs a task in the mailbox, unless the term ends first. */
    void run(Runnable task) {
        mailbox.execute(() -> {
            if (!over) {
                task.run();
            }
        });
    }

    Timer after(long delayMillis, Runnable task) {
        return over ? Timer.NONE : shared.scheduler().after(delayMillis, () -> run(task));
    }

    void end() {
        over = true;
        writer.close();
    }
}
