package io.rookery.replication.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Stages;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Lets the writes that arrive during one flush share the next, so that a log ties up one worker at most. */
final class SharedFlushes {
    private final Log log;
    private final Executor workers;
    private final WorkCount count;
    private final Queue<CompletableFuture<ErrorCode>> waiting = new ArrayDeque<>(0);
    private CompletableFuture<Void> latest = completedFuture(null);
    private boolean latestHasBegun = true;

    SharedFlushes(Log log, Executor workers, WorkCount count) {
        this.log = log;
        this.workers = workers;
        this.count = count;
    }

    /** The outcome of a write that is in the log, held back until a flush that began after it has ended. */
    synchronized CompletableFuture<ErrorCode> before(CompletableFuture<ErrorCode> outcome) {
        if (latestHasBegun) {
            latestHasBegun = false;
            count.begin();
            latest = latest.exceptionally(failure -> null).thenRunAsync(this::flush, workers);
        }
        CompletableFuture<ErrorCode> flushed = latest.thenCompose(done -> outcome)
                .exceptionally(failure -> Stages.cause(failure) instanceof ApiException refusal
                        ? refusal.code()
                        : ErrorCode.KAFKA_STORAGE_ERROR);
        while (!waiting.isEmpty() && waiting.element().isDone()) {
            waiting.remove();
        }
        waiting.add(flushed);
        return flushed;
    }

    /** For a leader that steps down, whose writers must not wait for a flush that hangs. The caller completes them. */
    synchronized List<CompletableFuture<ErrorCode>> takeWaiting() {
        List<CompletableFuture<ErrorCode>> taken = List.copyOf(waiting);
        waiting.clear();
        return taken;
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
        try {
            log.flush();
        } finally {
            count.end();
        }
    }
}
