package io.rookery.api.route;

import io.rookery.network.RequestContext;
import io.rookery.protocol.Principal;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Who sent a request, and how. */
public final class Caller {
    private final RequestContext call;
    private final ClientConnection connection;
    private final Auditor auditor;
    private final @Nullable Rights rights;

    public Caller(RequestContext call, ClientConnection connection, @Nullable Rights rights, Auditor auditor) {
        this.auditor = auditor;
        this.rights = rights;
        this.call = call;
        this.connection = connection;
    }

    /** Null on a broker without an authorizer. */
    public @Nullable Rights rights() {
        return rights;
    }

    public int version() {
        return call.version();
    }

    public RequestContext context() {
        return call;
    }

    public String clientId() {
        return Objects.requireNonNullElse(call.header().clientId(), "");
    }

    public Principal principal() {
        return call.principal();
    }

    public String host() {
        return call.peer().host();
    }

    /** The name of the listener that it came in on, which decides the addresses that it is told. */
    public String listener() {
        return call.peer().listener();
    }

    public int correlationId() {
        return call.header().correlationId();
    }

    public Executor loop() {
        return call.peer().loop();
    }

    public ClientConnection connection() {
        return connection;
    }

    Auditor auditor() {
        return auditor;
    }
}
