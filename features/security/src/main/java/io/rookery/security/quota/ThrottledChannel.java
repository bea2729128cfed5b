package io.rookery.security.quota;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.FlowControl;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.Request;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Timer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;

/**
 * Stops the reading of a throttled connection, and keeps the requests that had been read waiting, in their order. All
 * but {@link #extend} is for its loop.
 */
final class ThrottledChannel {
    // So that a long pause does not outlast the quotas.
    private static final long CHECK_MILLIS = 1000;

    private record Held(RequestContext call, Request<?> request, CompletableFuture<Reply> reply) {}

    private final BiFunction<RequestContext, Request<?>, CompletionStage<Reply>> server;
    private final BooleanSupplier hasQuotas;
    private final Environment environment;
    private final Queue<Held> held = new ArrayDeque<>();
    private final AtomicLong untilMillis = new AtomicLong();
    private Timer timer = Timer.NONE;
    private boolean engaged;
    private boolean closed;

    ThrottledChannel(
            BiFunction<RequestContext, Request<?>, CompletionStage<Reply>> server,
            BooleanSupplier hasQuotas,
            Environment environment) {
        this.server = server;
        this.hasQuotas = hasQuotas;
        this.environment = environment;
    }

    void extend(long millis) {
        untilMillis.accumulateAndGet(environment.clock().monotonicMillis() + millis, Math::max);
    }

    /** Stops the reading of the call's connection until the pause is over. */
    void engage(RequestContext call) {
        if (!engaged && !closed) {
            engaged = true;
            call.flow().setMuted(true);
            awaitEnd(call.peer().loop(), call.flow());
        }
    }

    boolean holdsAny() {
        return !held.isEmpty();
    }

    CompletionStage<Reply> pass(RequestContext call, Request<?> request) {
        if (held.isEmpty() && millisLeft() <= 0) {
            return server.apply(call, request);
        }
        var waiting = new Held(call, request, new CompletableFuture<>());
        held.add(waiting);
        call.flow().keep(call.memory());
        if (closed) {
            close(false);
        } else {
            engage(call);
        }
        return waiting.reply();
    }

    /** A write that wants no answer is still served. The rest would be sent again on another connection. */
    void close(boolean aborted) {
        closed = true;
        timer.cancel();
        while (!held.isEmpty()) {
            Held next = take();
            if (!aborted && next.request() instanceof ProduceRequest produce && produce.acks() == 0) {
                serve(next);
            } else {
                next.request().release();
                next.reply().complete(new Reply.Silence());
            }
        }
    }

    private void awaitEnd(Executor loop, FlowControl flow) {
        long millis = Math.max(1, Math.min(CHECK_MILLIS, millisLeft()));
        timer = environment.scheduler().after(millis, () -> loop.execute(() -> release(loop, flow)));
    }

    private void release(Executor loop, FlowControl flow) {
        if (closed) {
            return;
        }
        if (!hasQuotas.getAsBoolean()) {
            untilMillis.set(0);
        }
        while (!held.isEmpty() && millisLeft() <= 0) {
            serve(take());
        }
        if (!held.isEmpty() || millisLeft() > 0) {
            awaitEnd(loop, flow);
        } else {
            engaged = false;
            flow.setMuted(false);
        }
    }

    private Held take() {
        Held next = held.remove();
        next.call().flow().keep(-next.call().memory());
        return next;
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
