package io.rookery.backup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Scheduler;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Runs a job on the workers, one run at a time. All the requests that come during a pause share the run that ends it. */
final class CoalescedJob {
    private final Scheduler scheduler;
    private final LongSupplier pauseMillis;
    private final Supplier<CompletionStage<Void>> job;
    private CompletionStage<Void> lastRun = completedFuture(null);
    private boolean requested;
    private boolean queued;
    private boolean closed;

    CoalescedJob(Scheduler scheduler, LongSupplier pauseMillis, Supplier<CompletionStage<Void>> job) {
        this.scheduler = scheduler;
        this.pauseMillis = pauseMillis;
        this.job = job;
    }

    synchronized void request() {
        if (!requested && !closed) {
            requested = true;
            scheduler.after(pauseMillis.getAsLong(), this::runIfRequested);
        }
    }

    /** Skips the pause. The stage completes after a run that began after this call. */
    synchronized CompletionStage<Void> runNow() {
        if (!queued && !closed) {
            queued = true;
            lastRun = lastRun.exceptionally(earlier -> null).thenComposeAsync(done -> begin(), scheduler.diskWorkers());
        }
        return lastRun;
    }

    /** The stage completes after the last run. */
    synchronized CompletionStage<Void> close(boolean serveRequests) {
        if (serveRequests) {
            runIfRequested();
        }
        closed = true;
        return lastRun;
    }

    private synchronized void runIfRequested() {
        if (requested) {
            runNow();
        }
    }

    private CompletionStage<Void> begin() {
        synchronized (this) {
            requested = false;
            queued = false;
        }
        return job.get();
    }
}
