package io.rookery.tracing.count;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Lets only so many asynchronous tasks be under way, and begins the others in order. It runs on one lane. */
final class LimitedTasks {
    private final Executor lane;
    private final Queue<CompletableFuture<Void>> waiting = new ArrayDeque<>();
    private int free;

    LimitedTasks(int limit, Executor lane) {
        this.lane = lane;
        free = limit;
    }

    /** The task begins, and the stage completes, on the lane. */
    <T> CompletionStage<T> run(Supplier<CompletionStage<T>> task) {
        return turn().thenCompose(begun -> task.get()).whenCompleteAsync((result, failure) -> release(), lane);
    }

    private CompletionStage<Void> turn() {
        if (free > 0) {
            free--;
            return completedFuture(null);
        }
        var turn = new CompletableFuture<Void>();
        waiting.add(turn);
        return turn;
    }

    private void release() {
        if (waiting.isEmpty()) {
            free++;
        } else {
            waiting.remove().complete(null);
        }
    }
}
