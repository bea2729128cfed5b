package io.rookery.replication.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Stages;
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
        return latest.thenCompose(flushed -> outcome)
                .exceptionally(failure -> Stages.cause(failure) instanceof ApiException refusal
                        ? refusal.code()
                        : ErrorCode.KAFKA_STORAGE_ERROR);
    }

    /** Completes with NONE once the log is on disk up to the offset, or with the reason why it cannot be. */
    CompletableFuture<ErrorCode> upTo(long offset) {
        CompletableFuture<ErrorCode> success = completedFuture(ErrorCode.NONE);
        return log.flushedOffset() >= offset ? success : before(success);
    }

    private void flush() {
        synchronized (this) {
            latestHasBegun = true;
        }
        log.flush();
    }
}
