package io.rookery.log;

import io.rookery.runtime.Timer;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The timers of a broker's storage. */
final class Housekeeping {
    private static final long IDLE_FILE_MILLIS = 30_000;

    private final StorageConfig config;
    private final Services services;
    private final List<LogDirectory> directories;
    private final Collection<LocalLog> logs;
    private final List<Timer> timers = new CopyOnWriteArrayList<>();

    Housekeeping(StorageConfig config, Services services, List<LogDirectory> directories, Collection<LocalLog> logs) {
        this.config = config;
        this.services = services;
        this.directories = directories;
        this.logs = logs;
    }

    void start() {
        checkpointEvery(config.checkpoints().highWatermarkMillis(), Checkpoint.HIGH_WATERMARK);
        checkpointEvery(config.checkpoints().recoveryPointMillis(), Checkpoint.RECOVERY_POINT);
        checkpointEvery(config.checkpoints().startOffsetMillis(), Checkpoint.START_OFFSET);
        every(IDLE_FILE_MILLIS, services.files()::closeIdle);
        every(config.producerExpiry().checkMillis(), this::expireProducers);
    }

    void stop() {
        timers.forEach(Timer::cancel);
    }

    private void checkpointEvery(long millis, Checkpoint checkpoint) {
        for (LogDirectory directory : directories) {
            every(
                    millis,
                    () -> directory.runIfOpen(() -> directory.checkpoints().writeIfChanged(checkpoint)));
        }
    }

    private void every(long millis, Runnable task) {
        timers.add(services.scheduler()
                .every(Math.max(1, millis), services.scheduler().workers(), task));
    }

    private void expireProducers() {
        long cutoffMillis =
                services.clock().wallMillis() - config.producerExpiry().afterMillis();
        for (LocalLog log : logs) {
            synchronized (log.state) {
                log.state.producers.expire(cutoffMillis);
            }
        }
    }
}
