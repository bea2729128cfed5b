package io.rookery.log.cleaner;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.CleanerConfig;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.local.LocalLog;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Timer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Compacts a share of the logs on a lane of its own. In each round it takes those that are due, dirtiest first, and
 * then backs off. All waiting is done by timers.
 */
final class LogCleaner {
    private record DueLog(LocalLog log, double dirtyRatio, boolean finishesEarlierPass) {}

    private final CleanerConfig config;
    private final StorageContext context;
    private final Collection<LocalLog> logs;
    private final CleanerCounter counter;
    private final int share;
    private final Executor lane;
    private final CleanerThrottle throttle;

    @GuardedBy("this")
    private final List<DueLog> round = new ArrayList<>();

    @GuardedBy("this")
    private @Nullable CleaningPass pass;

    @GuardedBy("this")
    private Timer timer = Timer.NONE;

    private volatile boolean stopping;

    /** A partition's name decides its share, so not even a deleted log and its successor are cleaned at once. */
    LogCleaner(
            CleanerConfig config,
            StorageContext context,
            Collection<LocalLog> logs,
            CleanerCounter counter,
            int share,
            Executor lane) {
        this.config = config;
        this.context = context;
        this.logs = logs;
        this.counter = counter;
        this.share = share;
        this.lane = lane;
        throttle = new CleanerThrottle(config.maxBytesPerSecond() / config.threads());
    }

    synchronized void start() {
        backOff();
    }

    /** Completes once the step in hand has ended and the memory is free. */
    CompletionStage<Void> stop() {
        stopping = true;
        return CompletableFuture.runAsync(this::release, lane);
    }

    private synchronized void release() {
        timer.cancel();
        if (pass != null) {
            pass.close();
            pass = null;
        }
    }

    @GuardedBy("this")
    private void backOff() {
        later(Math.max(1, config.backoffMillis()), this::planRound);
    }

    private synchronized void planRound() {
        for (LocalLog log : logs) {
            if (log.config().compaction().enabled()
                    && log.cleaningState().isClaimed()
                    && !log.cleaningState().isUncleanable()
                    && log.damage().ranges().isEmpty()
                    && !log.moveState().isMoving()
                    && isMine(log.partition())) {
                log.context().maintainIfUsable(() -> addIfDue(log));
            }
        }
        round.sort(Comparator.comparingDouble(DueLog::dirtyRatio));
        step();
    }

    private synchronized void addIfDue(LocalLog log) throws IOException {
        log.roller().rollIfOld();
        log.flusher().advanceRecoveryPoint();
        Optional<CleaningPlan> plan = CleaningPlan.of(log, false);
        if (plan.isPresent()) {
            round.add(new DueLog(log, plan.get().dirtyRatio(), false));
        }
    }

    private boolean isMine(TopicPartition partition) {
        return Math.floorMod(partition.topic().hashCode() + partition.partition(), config.threads()) == share;
    }

    private synchronized void step() {
        long bytes = 0;
        if (pass != null) {
            bytes = advance(pass);
        } else if (round.isEmpty()) {
            backOff();
            return;
        } else {
            DueLog next = round.remove(round.size() - 1);
            next.log().context().maintainIfUsable(() -> begin(next));
        }
        later(throttle.pauseMillisAfter(bytes, context.clock().monotonicMillis()), this::step);
    }

    private synchronized void begin(DueLog due) throws IOException {
        Optional<CleaningPlan> plan = CleaningPlan.of(due.log(), due.finishesEarlierPass());
        if (plan.isPresent() && !due.log().cleaningState().isInPass()) {
            pass = new CleaningPass(due.log(), plan.get(), config);
        }
    }

    @GuardedBy("this")
    private long advance(CleaningPass current) {
        long bytes = current.step();
        counter.addBytes(bytes);
        if (current.isOver()) {
            counter.addPass();
            current.close();
            pass = null;
            if (current.leftDirtyKeys()) {
                round.add(0, new DueLog(current.log(), 0, true));
            }
        }
        return bytes;
    }

    @GuardedBy("this")
    private void later(long delayMillis, Runnable task) {
        if (delayMillis == 0) {
            lane.execute(() -> run(task));
        } else {
            timer = context.scheduler().after(delayMillis, () -> lane.execute(() -> run(task)));
        }
    }

    private synchronized void run(Runnable task) {
        if (stopping) {
            return;
        }
        boolean carriedOn = false;
        try {
            task.run();
            carriedOn = true;
        } finally {
            // Even a lack of memory for the map must not end compaction for good.
            if (!carriedOn) {
                release();
                round.clear();
                backOff();
            }
        }
    }
}
