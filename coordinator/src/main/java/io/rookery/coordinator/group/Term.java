package io.rookery.coordinator.group;

import io.rookery.coordinator.PartitionLog;
import io.rookery.coordinator.store.LogWriter;
import io.rookery.runtime.Timer;
import java.util.concurrent.Executor;

/** One unbroken stretch of leading a partition. Its groups and timers end with it. */
final class Term {
    final Environment environment;
    final Executor mailbox;
    final LogWriter writer;
    private boolean over;

    Term(Environment environment, Executor mailbox, PartitionLog log, int leaderEpoch) {
        this.environment = environment;
        this.mailbox = mailbox;
        writer = new LogWriter(
                log, leaderEpoch, environment.config().offsets().compression(), environment.clock(), mailbox);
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
        return over ? Timer.NONE : environment.scheduler().after(delayMillis, () -> run(task));
    }

    void end() {
        over = true;
        writer.close();
    }
}
