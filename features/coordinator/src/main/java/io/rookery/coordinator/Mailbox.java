package io.rookery.coordinator;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks one at a time and in order, without a thread of its own: whoever finds it idle runs its task at once,
 * and then those that arrived meanwhile. So a request needs no thread hop, nobody waits for a lock, and a task that
 * causes another is never entered twice.
 */
public final class Mailbox implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);
    // The borrowed thread is usually an event loop, whose other connections must not starve.
    private static final int MAX_TASKS_PER_TURN = 128;

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final Executor relief;

    /** The relief takes over from a thread that has done its share. */
    public Mailbox(Executor relief) {
        this.relief = relief;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (unfinished.getAndIncrement() == 0) {
            takeTurn();
        }
    }

    private void takeTurn() {
        for (int i = 0; i < MAX_TASKS_PER_TURN; i++) {
            try {
                tasks.remove().run();
            } catch (Throwable failure) {
                LOG.error("A coordinator's task failed", failure);
            }
            if (unfinished.decrementAndGet() == 0) {
                return;
            }
        }
        relief.execute(this::takeTurn);
    }
}
