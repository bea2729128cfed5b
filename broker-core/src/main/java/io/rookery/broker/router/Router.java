package io.rookery.broker.router;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.FeatureState;
import io.rookery.api.route.Auditor;
import io.rookery.api.route.Authorizer;
import io.rookery.api.route.Caller;
import io.rookery.api.route.ClientConnection;
import io.rookery.api.route.ConnectionState;
import io.rookery.api.route.Rights;
import io.rookery.api.route.Route;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The table of served APIs. Each connection gets a session that puts its requests through their routes. */
public final class Router {
    private final Map<Api, Route> routes = new EnumMap<>(Api.class);
    private final FeatureState features;
    private final @Nullable Authorizer authorizer;
    private final Auditor auditor;
    private final AtomicLong connections = new AtomicLong();

    /** @param isThisBroker tests a cluster id and a broker id */
    public Router(
            List<Route> declared,
            FeatureState features,
            Optional<Authorizer> authorizer,
            Auditor auditor,
            BiPredicate<String, Integer> isThisBroker) {
        this.features = features;
        this.authorizer = authorizer.orElse(null);
        this.auditor = auditor;
        declared.forEach(this::add);
        add(new ApiVersionsHandler(routes.values(), features, isThisBroker).route());
    }

    public Session newSession() {
        return new RouterSession(connections.incrementAndGet());
    }

    private void add(Route route) {
        if (routes.put(route.api(), route) != null) {
            throw new IllegalStateException(route.api() + " has two routes");
        }
    }

    private final class RouterSession implements Session, ClientConnection {
        private final long number;
        private final List<ConnectionState> states = new ArrayList<>(0);
        private @Nullable Rights rights;
        private @Nullable Runnable endWait;
        private boolean peerClosed;

        RouterSession(long number) {
            this.number = number;
        }

        @Override
        public CompletionStage<Reply> handle(RequestContext context, Request<?> request) {
            endWait = null;
            Api api = request.api();
            Route route = routes.get(api);
            if (route == null) {
                request.release();
                return completedFuture(new Reply.HangUp(api + " is not served"));
            }
            // ApiVersions answers a version that it does not have, and no other API gets this far with one.
            if (context.version() > route.maxVersion(features.areOn()) && api.has(context.version())) {
                request.release();
                return completedFuture(new Reply.HangUp(api + " " + context.version() + " is switched off"));
            }
            if (authorizer != null) {
                rights = authorizer.rightsOf(context, rights);
            }
            return route.serve(new Caller(context, this, rights, auditor), request);
        }

        @Override
        public long number() {
            return number;
        }

        @Override
        public void onEndOfWait(Runnable task) {
            endWait = task;
        }

        @Override
        public <T extends ConnectionState> T state(Class<T> type, Supplier<T> initial) {
            for (ConnectionState state : states) {
                if (type.isInstance(state)) {
                    return type.cast(state);
                }
            }
            T state = initial.get();
            states.add(state);
            if (peerClosed) {
                state.endWaits(true);
            }
            return state;
        }

        @Override
        public void endWaits(boolean peerClosed) {
            this.peerClosed |= peerClosed;
            endWait();
            states.forEach(state -> state.endWaits(peerClosed));
        }

        @Override
        public void closed(boolean aborted) {
            endWait();
            states.forEach(state -> state.closed(aborted));
        }

        private void endWait() {
            Runnable task = endWait;
            endWait = null;
            if (task != null) {
                task.run();
            }
        }
    }
}
