package io.rookery.replication.replica;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.Log;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Lets the writes that one flush covers share it, and the later ones the next, so a log ties up one worker at most. */
final class SharedFlushes {
    /** The flush of that number is the first to begin after the waiter came. */
    private record Waiter(long offset, long flush, CompletableFuture<ErrorCode> outcome) {}

    private final Log log;
    private final Executor workers;
    private final WorkCount count;
    private List<Waiter> waiting = new ArrayList<>(0);
    private long begun;
    private boolean busy;

    SharedFlushes(Log log, Executor workers, WorkCount count) {
        this.log = log;
        this.workers = workers;
        this.count = count;
    }

    /** The outcome of a write, whose success is held back until the log is on disk up to the write's end. */
    CompletableFuture<ErrorCode> after(CompletableFuture<ErrorCode> outcome, long endOffset) {
        return outcome.thenCompose(error -> {
            CompletableFuture<ErrorCode> flushed = upTo(endOffset);
            return error == ErrorCode.NONE ? flushed : outcome;
        });
    }

    /** For a leader that steps down, whose writers must not wait for a flush that hangs. The caller completes them. */
    synchronized List<CompletableFuture<ErrorCode>> takeWaiting() {
        List<CompletableFuture<ErrorCode>> taken =
                waiting.stream().map(Waiter::outcome).toList();
        waiting.clear();
        return taken;
    }

    /** Completes with NONE once the log is on disk up to the offset, or with the reason why it cannot be. */
    CompletableFuture<ErrorCode> upTo(long offset) {
        if (log.flushedOffset() >= offset) {
            return completedFuture(ErrorCode.NONE);
        }
        var outcome = new CompletableFuture<ErrorCode>();
        synchronized (this) {
            waiting.add(new Waiter(offset, begun + 1, outcome));
            if (busy) {
                return outcome;
            }
            busy = true;
        }
        queueFlush();
        return outcome;
    }

    private void queueFlush() {
        count.begin();
        workers.execute(this::flush);
    }

    private void flush() {
        synchronized (this) {
            begun++;
        }
        ErrorCode error = ErrorCode.KAFKA_STORAGE_ERROR;
        try {
            log.flush();
            error = ErrorCode.NONE;
        } catch (ApiException refusal) {
            error = refusal.code();
        } finally {
            count.end();
            conclude(error);
        }
    }

    private void conclude(ErrorCode error) {
        List<CompletableFuture<ErrorCode>> decided = new ArrayList<>();
        List<Waiter> left = new ArrayList<>(0);
        boolean again;
        synchronized (this) {
            for (Waiter waiter : waiting) {
                if (waiter.flush() <= begun || (error == ErrorCode.NONE && waiter.offset() <= log.flushedOffset())) {
                    decided.add(waiter.outcome());
                } else {
                    left.add(waiter);
                }
            }
            waiting = left;
            again = !left.isEmpty();
            busy = again;
        }
        if (again) {
            queueFlush();
        }
        WaitingWrites.complete(decided, error);
    }
}
