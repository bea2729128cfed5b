package io.rookery.broker.api;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.Reply;
import io.rookery.network.Session;
import io.rookery.protocol.Request;
import io.rookery.protocol.Response;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.ApiVersionsRequest;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The table of served APIs. It is filled before the first connection is accepted. */
public final class Router {
    private record Route(BooleanSupplier served, BiFunction<Caller, Request<?>, CompletionStage<Reply>> action) {}

    private final Map<Api, Route> routes = new EnumMap<>(Api.class);
    private final Features features;
    private final Supplier<Session> producePipelines;
    private final AtomicLong connections = new AtomicLong();

    /** Produce has no handler: its requests overlap, so each connection has a pipeline that keeps their order. */
    public Router(Features features, Supplier<Session> producePipelines) {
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
        routes.put(
                api,
                new Route(
                        served,
                        (caller, request) ->
                                handler.handle(caller, type.cast(request)).thenApply(Reply.Answer::new)));
    }

    public Session newSession() {
        return new Connection(this, connections.incrementAndGet(), features, producePipelines.get());
    }

    CompletionStage<Reply> route(Caller caller, Request<?> request) {
        Route route = routes.get(request.api());
        return route == null || !route.served().getAsBoolean()
                ? completedFuture(new Reply.HangUp(request.api() + " is not served"))
                : route.action().apply(caller, request);
    }

    private boolean isServed(Api api) {
        Route route = routes.get(api);
        return api == Api.PRODUCE || (route != null && route.served().getAsBoolean());
    }
}
