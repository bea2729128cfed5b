package io.rookery.plugins.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.plugin.QuotaCallback;
import io.rookery.network.BrokerRequests;
import io.rookery.network.Reply;
import io.rookery.network.RequestContext;
import io.rookery.network.Session;
import io.rookery.network.sasl.LoginFailure;
import io.rookery.plugins.host.PluginHost;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.Request;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Stages;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Has plug-ins name a connection's principal and its quotas. Requests wait for that in their order. It lives on the peer's loop. */
public final class IdentifyingSession implements Session {
    /** Asks for a client's quotas. It may block, and gives nothing if the plug-in fails. */
    public interface Quotas {
        Optional<Map<String, QuotaCallback.Limit>> ask(RequestContext call);
    }

    private static final long QUOTAS_HOLD_MILLIS = 1000;

    private record Held(RequestContext call, Request<?> request, CompletableFuture<Reply> reply) {}

    /** The login is compared by identity, since each renewal has other details. */
    private record Known(
            Principal login, String clientId, Principal built, Principal served, boolean hasQuotas, long askedMillis) {}

    private final Session session;
    private final Function<RequestContext, Principal> builder;
    private final Optional<Quotas> quotas;
    private final PluginHost host;
    private final Clock clock;
    private final Queue<Held> held = new ArrayDeque<>(1);
    private @Nullable Known known;
    private @Nullable String refusal;
    private boolean asking;
    private boolean peerClosed;

    /** The builder may block, and throws a {@link LoginFailure} if its plug-in fails. */
    public IdentifyingSession(
            Session session, Function<RequestContext, Principal> builder, Optional<Quotas> quotas, PluginHost host) {
        this.session = session;
        this.builder = builder;
        this.quotas = quotas;
        this.host = host;
        clock = host.clock();
    }

    @Override
    public CompletionStage<Reply> handle(RequestContext call, Request<?> request) {
        // It may come before a login.
        if (request.api() == Api.API_VERSIONS) {
            return session.handle(call, request);
        }
        if (held.isEmpty() && isSettled(call, request)) {
            return serve(call, request);
        }
        var waiting = new Held(call, request, new CompletableFuture<>());
        held.add(waiting);
        call.flow().keep(call.memory());
        advance();
        return waiting.reply();
    }

    @Override
    public void endWaits(boolean peerClosed) {
        this.peerClosed |= peerClosed;
        session.endWaits(peerClosed);
    }

    @Override
    public void closed(boolean aborted) {
        refusal = "it has closed";
        advance();
        session.closed(aborted);
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isSettled(RequestContext call, Request<?> request) {
        return refusal != null
                || (known != null
                        && known.login() == call.principal()
                        && known.clientId().equals(clientIdOf(call))
                        && (known.hasQuotas() || !needsQuotas(call, request)));
    }

    private void advance() {
        while (!held.isEmpty()
                && isSettled(held.element().call(), held.element().request())) {
            Held next = held.remove();
            completedFuture(next)
                    .thenCompose(due -> serve(due.call(), due.request()))
                    .whenComplete((reply, failure) -> {
                        if (failure == null) {
                            next.reply().complete(reply);
                        } else {
                            next.reply().completeExceptionally(failure);
                        }
                    });
            next.call().flow().keep(-next.call().memory());
            if (peerClosed && refusal == null) {
                session.endWaits(true);
            }
        }
        if (!held.isEmpty()) {
            ask(held.element().call(), held.element().request());
        }
    }

    private CompletionStage<Reply> serve(RequestContext call, Request<?> request) {
        if (refusal != null) {
            request.release();
            return completedFuture(new Reply.HangUp(refusal));
        }
        Known current = requireNonNull(known);
        // No request waits for this.
        if (needsQuotas(call, request) && clock.monotonicMillis() - current.askedMillis() >= QUOTAS_HOLD_MILLIS) {
            ask(call, request);
        }
        return session.handle(call.by(current.served(), call.login()), request);
    }

    private void ask(RequestContext call, Request<?> request) {
        if (asking) {
            return;
        }
        asking = true;
        Known earlier = known;
        boolean withQuotas = needsQuotas(call, request);
        CompletableFuture.supplyAsync(() -> identify(call, earlier, withQuotas), host.threadsFor(call, request))
                .whenCompleteAsync(
                        (now, failure) -> {
                            asking = false;
                            if (failure == null) {
                                known = now;
                            } else {
                                refusal = String.valueOf(Stages.cause(failure).getMessage());
                            }
                            advance();
                        },
                        call.peer().loop());
    }

    @SuppressWarnings("ReferenceEquality")
    private Known identify(RequestContext call, @Nullable Known earlier, boolean withQuotas) {
        Principal built =
                earlier != null && earlier.login() == call.principal() ? earlier.built() : builder.apply(call);
        if (earlier != null && !earlier.built().equals(built)) {
            throw new LoginFailure("it first logged in as another principal");
        }
        long now = clock.monotonicMillis();
        if (!withQuotas) {
            return new Known(call.principal(), clientIdOf(call), built, built, false, now);
        }
        Map<String, QuotaCallback.Limit> limits = quotas.orElseThrow()
                .ask(call.by(built, call.login()))
                .orElseThrow(() -> new LoginFailure("the quota callback has failed"));
        return new Known(
                call.principal(),
                clientIdOf(call),
                built,
                built.with(new PluginIdentity(built.details(), limits)),
                true,
                now);
    }

    private boolean needsQuotas(RequestContext call, Request<?> request) {
        return quotas.isPresent() && !BrokerRequests.needsClusterRights(call, request);
    }

    private static String clientIdOf(RequestContext call) {
        return requireNonNullElse(call.header().clientId(), "");
    }
}
