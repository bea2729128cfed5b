package io.rookery.network;

import io.rookery.protocol.Request;
import io.rookery.protocol.message.ProduceRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Notes what it is handed, and answers by a script or leaves the reply to the test. It may serve many connections. */
final class ScriptedSession implements Session {
    record Handled(RequestContext call, Thread thread, CompletableFuture<Reply> reply) {}

    final List<Handled> handled = new CopyOnWriteArrayList<>();
    final List<Boolean> endedWaits = new CopyOnWriteArrayList<>();
    final List<Boolean> aborts = new CopyOnWriteArrayList<>();

    /** A null leaves the reply to {@link #answer}. */
    volatile BiFunction<RequestContext, Request<?>, @Nullable Reply> script = (call, request) -> null;

    @Override
    public CompletionStage<Reply> handle(RequestContext call, Request<?> request) {
        try {
            var reply = new CompletableFuture<Reply>();
            Optional.ofNullable(script.apply(call, request)).ifPresent(reply::complete);
            handled.add(new Handled(call, Thread.currentThread(), reply));
            return reply;
        } finally {
            request.release();
        }
    }

    @Override
    public void endWaits(boolean peerClosed) {
        endedWaits.add(peerClosed);
    }

    @Override
    public void closed(boolean aborted) {
        aborts.add(aborted);
    }

    void answer(int index, Reply reply) {
        handled.get(index).reply().complete(reply);
    }

    void answerProducesAtOnce() {
        script = (call, request) -> request instanceof ProduceRequest
                ? Samples.produced(call.header().correlationId())
                : null;
    }
}
