package io.rookery.runtime;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on a lane, and knows whether its caller is within one of them. The thread alone would not tell: a lane's
 * thread is replaced when it has been idle, and in a simulation all lanes share one.
 */
public final class OwningExecutor implements Executor, ThreadOwner {
    private final String name;
    private final Executor lane;
    private final Consumer<ThreadOwnershipException> onViolation;

    // Not volatile: a stale read cannot give a thread itself, since it has cleared whatever it set.
    private @Nullable Thread running;

    /**
     * @param lane runs one task at a time
     * @param onViolation hears of a failed check, on the offending thread. The exception alone could vanish in a stage
     *     that nobody reads.
     */
    public OwningExecutor(String name, Executor lane, Consumer<ThreadOwnershipException> onViolation) {
        this.name = name;
        this.lane = lane;
        this.onViolation = onViolation;
    }

    @Override
    public void execute(Runnable task) {
        lane.execute(() -> runNow(task));
    }

    /** Runs the task at once, as one of this executor's. The caller must be on the lane. */
    public void runNow(Runnable task) {
        Thread outer = running;
        running = Thread.currentThread();
        try {
            task.run();
        } finally {
            running = outer;
        }
    }

    @Override
    public void checkOwner() {
        if (running != Thread.currentThread()) {
            var violation = new ThreadOwnershipException(name);
            onViolation.accept(violation);
            throw violation;
        }
    }
}
