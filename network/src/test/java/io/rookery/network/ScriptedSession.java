package io.rookery.network;

import io.rookery.protocol.message.ProduceRequest;
import io.rookery.protocol.message.Request;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Notes what it is handed, and answers by a script or leaves the reply to the test. It may serve many connections. */
public final class ScriptedSession implements Session {
    public record Handled(RequestContext context, Thread thread, CompletableFuture<Reply> reply) {}

    public final List<Handled> handled = new CopyOnWriteArrayList<>();
    public final List<Boolean> endedWaits = new CopyOnWriteArrayList<>();
    public final List<Boolean> aborts = new CopyOnWriteArrayList<>();

    /** A null leaves the reply to {@link #answer}. */
    public volatile BiFunction<RequestContext, Request<?>, @Nullable Reply> script = (context, request) -> null;

    @Override
    public CompletionStage<Reply> handle(RequestContext context, Request<?> request) {
        try {
            var reply = new CompletableFuture<Reply>();
            Optional.ofNullable(script.apply(context, request)).ifPresent(reply::complete);
            handled.add(new Handled(context, Thread.currentThread(), reply));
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

    public void answer(int index, Reply reply) {
        handled.get(index).reply().complete(reply);
    }

    public void answerProducesAtOnce() {
        script = (context, request) -> request instanceof ProduceRequest
                ? Samples.produced(context.header().correlationId())
                : null;
    }
}
