package io.rookery.broker.quota;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.Call;
import io.rookery.network.Reply;
import io.rookery.protocol.Request;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Timer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;

/** Keeps a throttled connection's requests waiting, in their order. All but {@link #extend} is for its loop. */
final class Mute {
    private record Held(Call call, Request<?> request, CompletableFuture<Reply> reply) {}

    private final BiFunction<Call, Request<?>, CompletionStage<Reply>> server;
    private final Environment environment;
    private final Queue<Held> held = new ArrayDeque<>();
    private final AtomicLong untilMillis = new AtomicLong();
    private Timer timer = Timer.NONE;

    Mute(BiFunction<Call, Request<?>, CompletionStage<Reply>> server, Environment environment) {
        this.server = server;
        this.environment = environment;
    }

    void extend(long millis) {
        untilMillis.accumulateAndGet(environment.clock().monotonicMillis() + millis, Math::max);
    }

    boolean holdsAny() {
        return !held.isEmpty();
    }

    CompletionStage<Reply> pass(Call call, Request<?> request) {
        if (held.isEmpty() && millisLeft() <= 0) {
            return server.apply(call, request);
        }
        var waiting = new Held(call, request, new CompletableFuture<>());
        held.add(waiting);
        if (held.size() == 1) {
            awaitEnd(call.peer().loop());
        }
        return waiting.reply();
    }

    /** A write that wants no answer is still served. The rest would be sent again on another connection. */
    void close(boolean aborted) {
        timer.cancel();
        for (Held next = held.poll(); next != null; next = held.poll()) {
            if (!aborted && next.request() instanceof ProduceRequest produce && produce.acks() == 0) {
                serve(next);
            } else {
                next.request().release();
            }
        }
    }

    private void awaitEnd(Executor loop) {
        timer = environment.scheduler().after(Math.max(1, millisLeft()), () -> loop.execute(() -> release(loop)));
    }

    private void release(Executor loop) {
        while (!held.isEmpty() && millisLeft() <= 0) {
            serve(held.remove());
        }
        if (!held.isEmpty()) {
            awaitEnd(loop);
        }
    }

    private void serve(Held next) {
        completedFuture(next)
                .thenCompose(due -> server.apply(due.call(), due.request()))
                .whenComplete((reply, failure) -> {
                    if (failure == null) {
                        next.reply().complete(reply);
                    } else {
                        next.reply().completeExceptionally(failure);
                    }
                });
    }

    private long millisLeft() {
        long until = untilMillis.get();
        return until == 0 ? 0 : until - environment.clock().monotonicMillis();
    }
}
