package io.rookery.log.cleaner;

import io.rookery.log.CleanerConfig;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.local.LocalLog;
import io.rookery.log.local.LogState;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Timer;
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
 * then rests. All waiting is done by timers.
 */
final class LogCleaner {
    private record Due(LocalLog log, double dirtyRatio, boolean finishesEarlierPass) {}

    private final CleanerConfig config;
    private final StorageContext services;
    private final Collection<LocalLog> logs;
    private final int share;
    private final Executor lane;
    private final CleanerThrottle throttle;
    private final List<Due> round = new ArrayList<>();
    private @Nullable CleaningPass pass;
    private Timer timer = Timer.NONE;
    private volatile boolean stopping;

    /** A partition's name decides its share, so not even a deleted log and its successor are cleaned at once. */
    LogCleaner(CleanerConfig config, StorageContext services, Collection<LocalLog> logs, int share, Executor lane) {
        this.config = config;
        this.services = services;
        this.logs = logs;
        this.share = share;
        this.lane = lane;
        throttle = new CleanerThrottle(config.maxBytesPerSecond() / config.threads());
    }

    synchronized void start() {
        rest();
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

    private void rest() {
        later(Math.max(1, config.backoffMillis()), this::planRound);
    }

    private void planRound() {
        for (LocalLog log : logs) {
            if (log.state.config.compaction().enabled()
                    && log.state.claimed
                    && !log.state.uncleanable
                    && !log.state.moving
                    && isMine(log.partition())) {
                log.state.maintainIfUsable(() -> {
                    log.roller.rollIfOld();
                    log.flusher.secure();
                    CleaningPlan.of(log.state, false)
                            .ifPresent(plan -> round.add(new Due(log, plan.dirtyRatio(), false)));
                });
            }
        }
        round.sort(Comparator.comparingDouble(Due::dirtyRatio));
        step();
    }

    private boolean isMine(TopicPartition partition) {
        return Math.floorMod(partition.topic().hashCode() + partition.partition(), config.threads()) == share;
    }

    private void step() {
        long bytes = 0;
        if (pass != null) {
            bytes = advance(pass);
        } else if (round.isEmpty()) {
            rest();
            return;
        } else {
            begin(round.remove(round.size() - 1));
        }
        later(throttle.pauseMillisAfter(bytes, services.clock().monotonicMillis()), this::step);
    }

    private void begin(Due due) {
        LogState log = due.log().state;
        log.maintainIfUsable(() -> {
            Optional<CleaningPlan> plan = CleaningPlan.of(log, due.finishesEarlierPass());
            if (plan.isPresent()) {
                pass = new CleaningPass(due.log(), plan.get(), config);
            }
        });
    }

    private long advance(CleaningPass current) {
        long bytes = current.step();
        services.cleaned().bytes().addAndGet(bytes);
        if (current.isOver()) {
            services.cleaned().passes().incrementAndGet();
            current.close();
            pass = null;
            if (current.leftDirtyKeys()) {
                round.add(0, new Due(current.log(), 0, true));
            }
        }
        return bytes;
    }

    private void later(long delayMillis, Runnable task) {
        if (delayMillis == 0) {
            lane.execute(() -> run(task));
        } else {
            timer = services.scheduler().after(delayMillis, () -> lane.execute(() -> run(task)));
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
                rest();
            }
        }
    }
}
