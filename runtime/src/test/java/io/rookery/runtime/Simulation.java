package io.rookery.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * Time and threads for tests: tasks run on the caller's thread, in an order that the seed decides, and the clock
 * jumps to the next timer when nothing else is ready. A task that throws fails the test.
 */
public final class Simulation implements Clock {
    private static final long START_WALL_MILLIS = 1_700_000_000_000L;
    private static final long PATIENCE_MILLIS = 300_000;

    private record Alarm(long dueMillis, long order, Runnable task) {}

    private final Random random;
    private final List<Queue<Runnable>> ready = new ArrayList<>();
    private final TreeSet<Alarm> alarms =
            new TreeSet<>(Comparator.comparingLong(Alarm::dueMillis).thenComparingLong(Alarm::order));
    private long nowMillis;
    private long alarmsSet;

    public Simulation(long seed) {
        random = new Random(seed);
    }

    public Random random() {
        return random;
    }

    @Override
    public long wallMillis() {
        return START_WALL_MILLIS + nowMillis;
    }

    @Override
    public long monotonicMillis() {
        return nowMillis;
    }

    /** The threads of one process. Closing it drops its tasks, as a crash would. */
    public Scheduler newScheduler() {
        return new SimulatedScheduler();
    }

    /** Runs what is ready, and what that makes ready, without moving the clock. */
    public void runReady() {
        runFor(0);
    }

    /** Runs at most this many ready tasks, which leaves the work in the middle. */
    public void runSteps(int count) {
        for (int left = count; left > 0 && !ready.isEmpty(); left--) {
            step(nowMillis);
        }
    }

    public void runFor(long millis) {
        long deadline = nowMillis + millis;
        boolean busy = true;
        while (busy) {
            busy = step(deadline);
        }
        nowMillis = deadline;
    }

    /** Fails if five simulated minutes pass first. */
    public void runUntil(BooleanSupplier condition) {
        long deadline = nowMillis + PATIENCE_MILLIS;
        while (!condition.getAsBoolean()) {
            if (!step(deadline)) {
                throw new AssertionError("The condition did not come true in " + PATIENCE_MILLIS + " simulated ms");
            }
        }
    }

    public <T> T resultOf(CompletionStage<T> stage) {
        CompletableFuture<T> future = stage.toCompletableFuture();
        runUntil(future::isDone);
        return future.join();
    }

    private boolean step(long deadline) {
        if (!ready.isEmpty()) {
            int chosen = random.nextInt(ready.size());
            Runnable task = ready.get(chosen).remove();
            if (ready.get(chosen).isEmpty()) {
                ready.remove(chosen);
            }
            task.run();
            return true;
        }
        if (alarms.isEmpty() || alarms.first().dueMillis() > deadline) {
            return false;
        }
        Alarm alarm = alarms.pollFirst();
        nowMillis = alarm.dueMillis();
        alarm.task().run();
        return true;
    }

    private final class SimulatedScheduler implements Scheduler {
        private boolean closed;

        @Override
        public Timer after(long delayMillis, Runnable task) {
            long dueMillis = nowMillis + Math.min(Math.max(0, delayMillis), Long.MAX_VALUE - nowMillis);
            var alarm = new Alarm(dueMillis, alarmsSet++, unlessClosed(task));
            alarms.add(alarm);
            return () -> alarms.remove(alarm);
        }

        @Override
        public Executor workers() {
            return task -> lane("worker").execute(task);
        }

        @Override
        public Executor lane(String name) {
            Queue<Runnable> queue = new ArrayDeque<>();
            return task -> {
                if (queue.isEmpty()) {
                    ready.add(queue);
                }
                queue.add(unlessClosed(task));
            };
        }

        @Override
        public void close() {
            closed = true;
        }

        private Runnable unlessClosed(Runnable task) {
            return () -> {
                if (!closed) {
                    task.run();
                }
            };
        }
    }
}
