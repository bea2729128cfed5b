package io.rookery.api.route;

import io.rookery.broker.router.RouterSession;
import io.rookery.network.RequestContext;
import io.rookery.protocol.Principal;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Who sent a request, and how. */
public final class Caller {
    private final RequestContext call;
    private final RouterSession connection;
    private final @Nullable Rights rights;

    Caller(RequestContext call, RouterSession connection, @Nullable Rights rights) {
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

    RequestContext call() {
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

    /** A connection that this broker accepted later has a higher number. */
    public long connectionNumber() {
        return connection.number();
    }

    public int correlationId() {
        return call.header().correlationId();
    }

    public Executor loop() {
        return call.peer().loop();
    }

    /** Runs the task if a long wait should be given up: the connection has closed, or requests pile up behind it. */
    public void onEndOfWait(Runnable task) {
        connection.onEndOfWait(task);
    }
}
