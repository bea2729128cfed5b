package io.rookery.broker.router;

import static java.util.Objects.requireNonNull;

import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Gatekeeper;
import io.rookery.api.route.Handler;
import io.rookery.security.audit.ChangeAudit;
import io.rookery.network.Reply;
import io.rookery.network.Session;
import io.rookery.protocol.Request;
import io.rookery.protocol.Response;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The table of served APIs. It is filled before the first connection is accepted. */
public final class Router {
    private record Route(BooleanSupplier served, BiFunction<Caller, Request<?>, CompletionStage<Reply>> action) {}

    private final Map<Api, Route> routes = new EnumMap<>(Api.class);
    private final FeatureState features;
    private final Supplier<Session> producePipelines;
    private final Optional<Gatekeeper> gatekeeper;
    private final ChangeAudit changes;
    private final AtomicLong connections = new AtomicLong();

    /** Produce has no handler: its requests overlap, so each connection has a pipeline that keeps their order. */
    public Router(
            FeatureState features,
            Supplier<Session> producePipelines,
            Optional<Gatekeeper> gatekeeper,
            ChangeAudit changes) {
        this.gatekeeper = gatekeeper;
        this.changes = changes;
        this.features = features;
        this.producePipelines = producePipelines;
        add(Api.API_VERSIONS, ApiVersionsRequest.class, new ApiVersionsHandler(this::isServed, features));
    }

    public <Q extends Request<R>, R extends Response> void add(Api api, Class<Q> type, Handler<Q, R> handler) {
        addWhile(() -> true, api, type, handler);
    }

    /** Adds an API that is advertised and served only while the condition holds. */
    public <Q extends Request<R>, R extends Response> void addWhile(
            BooleanSupplier served, Api api, Class<Q> type, Handler<Q, R> handler) {
        if (gatekeeper.isPresent() && !gatekeeper.get().guards(api)) {
            return;
        }
        Handler<Q, R> serving = changes.covers(api) ? audited(handler) : handler;
        routes.put(
                api,
                new Route(
                        served,
                        (caller, request) ->
                                serving.handle(caller, type.cast(request)).thenApply(Reply.Answer::new)));
    }

    private <Q extends Request<R>, R extends Response> Handler<Q, R> audited(Handler<Q, R> handler) {
        return (caller, request) -> handler.handle(caller, request).thenApply(response -> {
            changes.record(caller.call(), request, response);
            return response;
        });
    }

    public Session newSession() {
        return new RouterSession(this, connections.incrementAndGet(), features, producePipelines.get(), gatekeeper);
    }

    CompletionStage<Reply> route(Caller caller, Request<?> request) {
        return requireNonNull(routes.get(request.api())).action().apply(caller, request);
    }

    boolean isServed(Api api) {
        Route route = routes.get(api);
        return api == Api.PRODUCE || (route != null && route.served().getAsBoolean());
    }
}
