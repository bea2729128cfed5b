package io.rookery.broker.router;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Gatekeeper;
import io.rookery.api.route.Rights;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.protocol.Request;
import io.rookery.protocol.message.Api;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The broker's side of one connection. */
final class RouterSession implements Session {
    private final Router router;
    private final long number;
    private final FeatureState features;
    private final Session produce;
    private final Gatekeeper.@Nullable Gate gate;
    private @Nullable Runnable endWait;

    RouterSession(Router router, long number, FeatureState features, Session produce, Optional<Gatekeeper> gatekeeper) {
        this.router = router;
        this.number = number;
        this.features = features;
        this.produce = produce;
        this.gate = gatekeeper.map(keeper -> keeper.newGate(this::dispatch)).orElse(null);
    }

    @Override
    public CompletionStage<Reply> handle(RequestContext call, Request<?> request) {
        endWait = null;
        if (features.withholds(request.api(), call.version())) {
            return completedFuture(new Reply.HangUp(request.api() + " " + call.version() + " is switched off"));
        }
        if (!router.isServed(request.api())) {
            return completedFuture(new Reply.HangUp(request.api() + " is not served"));
        }
        return gate == null ? dispatch(call, request, null) : gate.admit(call, request);
    }

    private CompletionStage<Reply> dispatch(RequestContext call, Request<?> request, @Nullable Rights rights) {
        return request.api() == Api.PRODUCE
                ? produce.handle(call, request)
                : router.route(new Caller(call, this, rights), request);
    }

    long number() {
        return number;
    }

    void onEndOfWait(Runnable task) {
        endWait = task;
    }

    @Override
    public void endWaits(boolean peerClosed) {
        endWait();
        produce.endWaits(peerClosed);
    }

    @Override
    public void closed(boolean aborted) {
        endWait();
        produce.closed(aborted);
    }

    private void endWait() {
        Runnable task = endWait;
        endWait = null;
        if (task != null) {
            task.run();
        }
    }
}
