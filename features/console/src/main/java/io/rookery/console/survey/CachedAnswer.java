package io.rookery.console.survey;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.runtime.Clock;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Shares one answer among those who ask while it is being made, or soon after. Any thread may ask. */
public final class CachedAnswer<T> {
    private static final long FRESH_MILLIS = 1000;

    private final Clock clock;
    private final Executor lane;
    private final Supplier<CompletionStage<T>> source;
    private @Nullable CompletionStage<T> answer;
    private long staleAtMillis;

    /** The source is called on the lane. */
    public CachedAnswer(Clock clock, Executor lane, Supplier<CompletionStage<T>> source) {
        this.clock = clock;
        this.lane = lane;
        this.source = source;
    }

    public synchronized CompletionStage<T> get() {
        if (answer == null || clock.monotonicMillis() >= staleAtMillis) {
            staleAtMillis = Long.MAX_VALUE;
            answer = completedFuture(source)
                    .thenComposeAsync(Supplier::get, lane)
                    .whenComplete((value, failure) -> made());
        }
        return answer;
    }

    private synchronized void made() {
        staleAtMillis = clock.monotonicMillis() + FRESH_MILLIS;
    }
}
