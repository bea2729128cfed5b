package io.rookery.log.manager;

import io.rookery.log.StorageConfig;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.cleaner.CleanerCounts;
import io.rookery.log.cleaner.LogCleaners;
import io.rookery.log.cleaner.RetentionPass;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.local.DirectoryLogs;
import io.rookery.log.local.LocalLog;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.runtime.Timer;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The timers of a broker's storage. */
final class StorageTimers {
    private static final Logger LOG = LoggerFactory.getLogger(StorageTimers.class);
    private static final long IDLE_FILE_MILLIS = 30_000;
    private static final long RECOUNT_MILLIS = 5000;
    private static final long SPACE_MILLIS = 1000;
    private static final long SELDOM_MILLIS = 60_000;
    // Far beyond the time for which clients retry a batch by default.
    private static final long MIN_PRODUCER_IDLE_MILLIS = 3_600_000;
    private static final long EARLY_CHECKPOINT_MILLIS = 1000;

    private final StorageConfig config;
    private final StorageContext context;
    private final List<DirectoryLogs> homes;
    private final Collection<LocalLog> logs;
    private final StorageListener listener;
    private final LogCleaners cleaners;
    private final List<Timer> timers = new CopyOnWriteArrayList<>();
    private volatile long producerExpiryMillis;
    private volatile int cleanupPauses;

    StorageTimers(
            StorageConfig config,
            StorageContext context,
            List<DirectoryLogs> homes,
            Collection<LocalLog> logs,
            StorageListener listener) {
        this.config = config;
        this.context = context;
        this.homes = homes;
        this.logs = logs;
        this.listener = listener;
        cleaners = new LogCleaners(config.cleaner(), context, logs);
        producerExpiryMillis = config.producerExpiry().afterMillis();
        context.producerIds().limitTo(config.producerExpiry().maxIds());
    }

    void start() {
        checkpointEvery(config.checkpoints().highWatermarkMillis(), OffsetCheckpoint.HIGH_WATERMARK);
        checkpointEvery(config.checkpoints().recoveryPointMillis(), OffsetCheckpoint.RECOVERY_POINT);
        checkpointEvery(config.checkpoints().startOffsetMillis(), OffsetCheckpoint.START_OFFSET);
        checkpointEvery(config.checkpoints().recoveryPointMillis(), OffsetCheckpoint.CLEANED_OFFSET);
        for (DirectoryLogs home : homes) {
            LogDirectory directory = home.directory();
            every(EARLY_CHECKPOINT_MILLIS, () -> directory.tryIfOpen(directory.checkpoints()::writeIfFarBehind));
            every(SPACE_MILLIS, directory::reviewSpace);
            every(SELDOM_MILLIS, () -> directory.tryIfOpen(home.lastFetches()::writeIfChanged));
            every(SELDOM_MILLIS, () -> directory.tryIfOpen(home.strays()::forgetMissing));
        }
        every(IDLE_FILE_MILLIS, context.files()::closeIdle);
        every(config.producerExpiry().checkMillis(), this::expireProducers);
        context.producerIds().recount(this::countProducers);
        // Near the limit, room is made without waiting for the next check.
        every(RECOUNT_MILLIS, () -> {
            if (context.producerIds().isNearlyFull()) {
                expireProducers();
                makeRoomForProducers();
            }
        });
        timers.add(context.scheduler().after(config.retentionChecks().initialDelayMillis(), this::startRetention));
        cleaners.start();
    }

    void configure(StorageConfig next) {
        cleaners.configure(next.cleaner());
        producerExpiryMillis = next.producerExpiry().afterMillis();
        context.producerIds().limitTo(next.producerExpiry().maxIds());
    }

    CleanerCounts cleanerCounts() {
        return cleaners.counts();
    }

    void pauseCleanup(CompletionStage<?> until) {
        countPauses(1);
        until.thenRun(() -> countPauses(-1));
    }

    boolean isCleanupPaused() {
        return cleanupPauses > 0;
    }

    private synchronized void countPauses(int change) {
        cleanupPauses += change;
        cleaners.pause(cleanupPauses > 0);
    }

    CompletionStage<List<Void>> stop() {
        timers.forEach(Timer::cancel);
        return cleaners.stop();
    }

    private void startRetention() {
        for (DirectoryLogs home : homes) {
            LogDirectory directory = home.directory();
            Runnable check = () -> applyRetention(home);
            directory.background().execute(check);
            timers.add(context.scheduler()
                    .every(Math.max(1, config.retentionChecks().intervalMillis()), directory.background(), check));
        }
    }

    private void applyRetention(DirectoryLogs home) {
        var deleted = new AtomicInteger();
        for (LocalLog log : home.current()) {
            if (cleanupPauses > 0) {
                break;
            }
            if (!log.cleaningState().isClaimed()) {
                continue;
            }
            long startOffset = log.startOffset();
            log.context().maintainIfUsable(() -> deleted.addAndGet(new RetentionPass(log).apply()));
            if (log.startOffset() > startOffset) {
                listener.onStartOffsetMoved(log.partition());
            }
        }
        if (deleted.get() > 0) {
            LOG.info(
                    "Retention deleted {} segments in {}",
                    deleted,
                    home.directory().path());
        }
    }

    private void checkpointEvery(long millis, OffsetCheckpoint checkpoint) {
        for (DirectoryLogs home : homes) {
            LogDirectory directory = home.directory();
            every(
                    millis,
                    () -> directory.tryIfOpen(() -> directory.checkpoints().writeIfChanged(checkpoint)));
        }
    }

    private void every(long millis, Runnable task) {
        timers.add(context.scheduler()
                .every(Math.max(1, millis), context.scheduler().diskWorkers(), task));
    }

    private void expireProducers() {
        long nowMillis = context.clock().wallMillis();
        long afterMillis = producerExpiryMillis;
        changeProducers(producers -> producers.expire(nowMillis, afterMillis));
    }

    /** Some clients, such as Flink's sink, take a new id for every transaction. The longest idle go first. */
    private void makeRoomForProducers() {
        long idleMillis = producerExpiryMillis;
        while (context.producerIds().isNearlyFull() && idleMillis > MIN_PRODUCER_IDLE_MILLIS) {
            idleMillis = Math.max(idleMillis / 2, MIN_PRODUCER_IDLE_MILLIS);
            long cutoffMillis = context.clock().wallMillis() - idleMillis;
            changeProducers(producers -> producers.forgetIdleSince(cutoffMillis));
        }
    }

    private void changeProducers(Consumer<ProducerStateManager> change) {
        for (LocalLog log : logs) {
            synchronized (log.state()) {
                change.accept(log.state().producers());
            }
        }
        context.producerIds().recount(this::countProducers);
    }

    private long countProducers() {
        long count = 0;
        for (LocalLog log : logs) {
            synchronized (log.state()) {
                count += log.state().producers().size();
            }
        }
        return count;
    }
}
