package io.rookery.registry;

import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Bounded waiting without a blocked thread. */
public final class Waits {
    private Waits() {}

    /** Completes when the stage ends in any way, or when the time is up. */
    public static CompletionStage<Void> atMost(long millis, CompletionStage<?> stage, Scheduler scheduler) {
        var over = new CompletableFuture<Void>();
        Timer timer = scheduler.after(millis, () -> over.complete(null));
        stage.whenComplete((result, failure) -> {
            timer.cancel();
            over.complete(null);
        });
        return over;
    }
}
