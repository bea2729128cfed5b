package io.rookery.replication.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.protocol.ErrorCode;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Lets the writes that arrive during one flush share the next, so that a log ties up one worker at most. */
final class SharedFlushes {
    private final Log log;
    private final Executor workers;
    private CompletableFuture<Void> latest = completedFuture(null);
    private boolean latestHasBegun = true;

    SharedFlushes(Log log, Executor workers) {
        this.log = log;
        this.workers = workers;
    }

    /** The outcome of a write that is in the log, held back until a flush that began after it has ended. */
    synchronized CompletableFuture<ErrorCode> before(CompletableFuture<ErrorCode> outcome) {
        if (latestHasBegun) {
            latestHasBegun = false;
            latest = latest.exceptionally(failure -> null).thenRunAsync(this::flush, workers);
        }
        return latest.thenCompose(flushed -> outcome).exceptionally(failure -> ErrorCode.KAFKA_STORAGE_ERROR);
    }

    private void flush() {
        synchronized (this) {
            latestHasBegun = true;
        }
        log.flush();
    }
}
