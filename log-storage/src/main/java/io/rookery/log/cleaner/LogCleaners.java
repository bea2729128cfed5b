package io.rookery.log.cleaner;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.errorprone.annotations.concurrent.GuardedBy;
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
public final class LogCleaners {
    private final StorageContext context;
    private final Collection<LocalLog> logs;
    private final CleanerCounter counter = new CleanerCounter();

    // A lane lives as long as its scheduler, so the next cleaners use these again.
    @GuardedBy("this")
    private final List<Executor> lanes = new ArrayList<>();

    @GuardedBy("this")
    private final List<LogCleaner> running = new ArrayList<>();

    @GuardedBy("this")
    private CleanerConfig config;

    @GuardedBy("this")
    private CompletionStage<Void> replaced = completedFuture(null);

    @GuardedBy("this")
    private boolean stopped;

    @GuardedBy("this")
    private boolean paused;

    public LogCleaners(CleanerConfig config, StorageContext context, Collection<LocalLog> logs) {
        this.config = config;
        this.context = context;
        this.logs = logs;
    }

    public synchronized void start() {
        for (int share = 0; !stopped && !paused && config.enabled() && share < config.threads(); share++) {
            if (share == lanes.size()) {
                lanes.add(context.scheduler().lane("log-cleaner"));
            }
            running.add(new LogCleaner(config, context, logs, counter, share, lanes.get(share)));
        }
        running.forEach(LogCleaner::start);
    }

    /** The shares may change, so the new cleaners wait until the old ones have let go of their logs. */
    public synchronized void configure(CleanerConfig next) {
        if (!next.equals(config)) {
            config = next;
            restart();
        }
    }

    public CleanerCounts counts() {
        return counter.with(
                logs.stream().filter(log -> log.cleaningState().isUncleanable()).count());
    }

    public synchronized void pause(boolean pause) {
        paused = pause;
        restart();
    }

    @GuardedBy("this")
    private void restart() {
        replaced = replaced.thenCompose(done -> stopRunning()).thenRun(this::start);
    }

    public synchronized CompletionStage<List<Void>> stop() {
        stopped = true;
        return replaced.thenCompose(done -> stopRunning());
    }

    private synchronized CompletionStage<List<Void>> stopRunning() {
        List<LogCleaner> stopping = List.copyOf(running);
        running.clear();
        return Stages.all(stopping.stream().map(LogCleaner::stop).toList());
    }
}
