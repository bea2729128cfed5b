package io.rookery.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Time and threads for tests: tasks run on the caller's thread, in an order that the seed decides, and the clock
 * jumps to the next timer when nothing else is ready. A task that throws fails the test.
 */
public final class Simulation implements Clock {
    private static final long START_WALL_MILLIS = 1_700_000_000_000L;
    private static final long PATIENCE_MILLIS = 300_000;
    private static final int CORES = 4;
    private static final int DISK_THREADS = 10;

    private record Alarm(long dueMillis, long order, Runnable task) implements Comparable<Alarm> {
        @Override
        public int compareTo(Alarm other) {
            return dueMillis == other.dueMillis
                    ? Long.compare(order, other.order)
                    : Long.compare(dueMillis, other.dueMillis);
        }
    }

    private final Random random;
    private final List<Lane> ready = new ArrayList<>();
    private final TreeSet<Alarm> alarms = new TreeSet<>();
    private Runnable afterEachTask = () -> {};
    private String runningProcess = "";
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

    public Scheduler newScheduler() {
        return newProcess("");
    }

    public Threads newProcess(String name) {
        return new Threads(name);
    }

    /** The name of the process whose task is running, or ran last. */
    public String runningProcess() {
        return runningProcess;
    }

    /** The observer runs between tasks, where no lock is held. */
    public void afterEachTask(Runnable observer) {
        afterEachTask = observer;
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

    /** Runs this many tasks and timers, moving the clock as far as that takes. */
    public void runTasks(int count) {
        for (int left = count; left > 0; left--) {
            step(Long.MAX_VALUE);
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
            ready.get(chosen).runNext(chosen);
        } else if (alarms.isEmpty() || alarms.first().dueMillis() > deadline) {
            return false;
        } else {
            Alarm alarm = alarms.pollFirst();
            nowMillis = alarm.dueMillis();
            alarm.task().run();
        }
        afterEachTask.run();
        return true;
    }

    private Timer setAlarm(long delayMillis, Runnable task) {
        long dueMillis = nowMillis + Math.min(Math.max(0, delayMillis), Long.MAX_VALUE - nowMillis);
        var alarm = new Alarm(dueMillis, alarmsSet++, task);
        alarms.add(alarm);
        return () -> alarms.remove(alarm);
    }

    /** The threads of one process. Closing it drops its tasks, as a crash would. */
    public final class Threads implements Scheduler {
        private final String process;
        private final List<Lane> parked = new ArrayList<>();
        private final Lane overdueTimers = new Lane(this);
        private final Pool workers = new Pool(this, CORES);
        private final Pool diskWorkers = new Pool(this, DISK_THREADS);
        private final Pool clientReaders = new Pool(this, DISK_THREADS);
        private final Pool brokerReaders = new Pool(this, DISK_THREADS);
        private LongSupplier stallMillis = () -> 0;
        private boolean paused;
        private boolean closed;

        private Threads(String process) {
            this.process = process;
        }

        /** As SIGSTOP: time passes, and no task runs. */
        public void pause() {
            paused = true;
        }

        public void resume() {
            paused = false;
            ready.addAll(parked);
            parked.clear();
        }

        /** From now on, a thread that gets work while it is idle takes this long to wake. */
        public void stallFor(LongSupplier millis) {
            stallMillis = millis;
        }

        @Override
        public Timer after(long delayMillis, Runnable task) {
            return setAlarm(delayMillis, () -> {
                if (paused || !overdueTimers.tasks.isEmpty()) {
                    overdueTimers.execute(task);
                } else {
                    run(task);
                }
            });
        }

        @Override
        public Pool workers() {
            return workers;
        }

        @Override
        public Pool diskWorkers() {
            return diskWorkers;
        }

        @Override
        public Pool clientReaders() {
            return clientReaders;
        }

        @Override
        public Pool brokerReaders() {
            return brokerReaders;
        }

        @Override
        public void resizeDiskPools(int threads) {
            List.of(diskWorkers, clientReaders, brokerReaders).forEach(pool -> pool.resize(threads));
        }

        @Override
        public Executor lane(String name) {
            return new Lane(this);
        }

        @Override
        public void close() {
            closed = true;
        }

        private void run(Runnable task) {
            if (!closed) {
                runningProcess = process;
                task.run();
            }
        }
    }

    /** A bounded number of threads, which take tasks in the order given and finish them in any. */
    public final class Pool implements Executor {
        private final Threads owner;
        private final Queue<Runnable> waiting = new ArrayDeque<>();
        private int limit;
        private int running;
        private boolean blocked;

        private Pool(Threads owner, int limit) {
            this.owner = owner;
            this.limit = limit;
        }

        /** As if all its threads were busy: no further task begins. */
        public void block() {
            blocked = true;
        }

        public void unblock() {
            blocked = false;
            startThreads();
        }

        @Override
        public void execute(Runnable task) {
            waiting.add(task);
            startThreads();
        }

        private void resize(int threads) {
            limit = threads;
            startThreads();
        }

        private void startThreads() {
            while (!blocked && running < limit && !waiting.isEmpty()) {
                Runnable task = waiting.remove();
                running++;
                new Lane(owner).execute(() -> {
                    try {
                        task.run();
                    } finally {
                        running--;
                        startThreads();
                    }
                });
            }
        }
    }

    /** One thread. While it has tasks it is ready, parked or stalled. */
    private final class Lane implements Executor {
        private final Threads owner;
        private final Queue<Runnable> tasks = new ArrayDeque<>(2);

        Lane(Threads owner) {
            this.owner = owner;
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
            if (tasks.size() == 1) {
                long stall = owner.stallMillis.getAsLong();
                if (stall > 0) {
                    setAlarm(stall, () -> ready.add(this));
                } else {
                    ready.add(this);
                }
            }
        }

        void runNext(int placeInReady) {
            if (owner.paused) {
                owner.parked.add(ready.remove(placeInReady));
                return;
            }
            Runnable task = tasks.remove();
            if (tasks.isEmpty()) {
                ready.remove(placeInReady);
            }
            owner.run(task);
        }
    }
}
