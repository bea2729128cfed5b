package io.rookery.tracing.count;

import io.rookery.runtime.Stages;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Repeats an asynchronous step, with no chain of stages that grows with each. */
public final class ReadLoop {
    private ReadLoop() {}

    /** Each step runs on the executor, and tells whether another is to follow. */
    public static CompletionStage<Void> repeat(Executor executor, Supplier<CompletionStage<Boolean>> step) {
        var finished = new CompletableFuture<Void>();
        next(executor, step, finished);
        return finished;
    }

    private static void next(
            Executor executor, Supplier<CompletionStage<Boolean>> step, CompletableFuture<Void> finished) {
        CompletableFuture.supplyAsync(step, executor)
                .thenCompose(stage -> stage)
                .whenComplete((again, failure) -> {
                    if (failure != null) {
                        finished.completeExceptionally(Stages.cause(failure));
                    } else if (again) {
                        next(executor, step, finished);
                    } else {
                        finished.complete(null);
                    }
                });
    }
}
