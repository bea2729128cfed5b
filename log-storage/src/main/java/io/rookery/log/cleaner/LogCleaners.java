package io.rookery.log.cleaner;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.CleanerConfig;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.local.LocalLog;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** The cleaners of a broker, which are replaced when their settings change. */
final class LogCleaners {
    private final StorageContext services;
    private final Collection<LocalLog> logs;
    // A lane lives as long as its scheduler, so the next cleaners use these again.
    private final List<Executor> lanes = new ArrayList<>();
    private final List<LogCleaner> running = new ArrayList<>();
    private CleanerConfig config;
    private CompletionStage<Void> replaced = completedFuture(null);
    private boolean stopped;
    private boolean paused;

    LogCleaners(CleanerConfig config, StorageContext services, Collection<LocalLog> logs) {
        this.config = config;
        this.services = services;
        this.logs = logs;
    }

    synchronized void start() {
        for (int share = 0; !stopped && !paused && config.enabled() && share < config.threads(); share++) {
            if (share == lanes.size()) {
                lanes.add(services.scheduler().lane("log-cleaner"));
            }
            running.add(new LogCleaner(config, services, logs, share, lanes.get(share)));
        }
        running.forEach(LogCleaner::start);
    }

    /** The shares may change, so the new cleaners wait until the old ones have let go of their logs. */
    synchronized void configure(CleanerConfig next) {
        if (!next.equals(config)) {
            config = next;
            restart();
        }
    }

    synchronized void pause(boolean pause) {
        paused = pause;
        restart();
    }

    private void restart() {
        replaced = replaced.thenCompose(done -> stopRunning()).thenRun(this::start);
    }

    synchronized CompletionStage<List<Void>> stop() {
        stopped = true;
        return replaced.thenCompose(done -> stopRunning());
    }

    private synchronized CompletionStage<List<Void>> stopRunning() {
        List<LogCleaner> stopping = List.copyOf(running);
        running.clear();
        return Stages.all(stopping.stream().map(LogCleaner::stop).toList());
    }
}
