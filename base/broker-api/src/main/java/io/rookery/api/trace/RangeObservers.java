package io.rookery.api.trace;

import io.rookery.api.route.Caller;
import io.rookery.api.route.ConnectionState;
import java.util.function.Function;

/** Where the parts of a broker get their {@link RangeObserver}s, so that none of them knows the trace. */
public final class RangeObservers {
    private static final class OfConnection implements ConnectionState {
        private ClientIdentity client = ClientIdentity.NONE;
        private RangeObserver observer = RangeObserver.NONE;

        @Override
        public void endWaits(boolean peerClosed) {}

        @Override
        public void closed(boolean aborted) {}
    }

    private volatile Function<ClientIdentity, RangeObserver> source = client -> RangeObserver.NONE;

    /** Call it before any request is served. */
    public void provide(Function<ClientIdentity, RangeObserver> observers) {
        source = observers;
    }

    /** The observer of the caller's connection. Call it on the connection's loop. */
    public RangeObserver of(Caller caller) {
        OfConnection known = caller.connection().state(OfConnection.class, OfConnection::new);
        if (!known.client.clientId().equals(caller.clientId())
                || !known.client.principal().equals(caller.principal())
                || !known.client.host().equals(caller.host())) {
            known.client = ClientIdentity.of(caller);
            known.observer = source.apply(known.client);
        }
        return known.observer;
    }

    /** A new observer for the broker's own work. It needs no closing. */
    public RangeObserver ofBroker() {
        return source.apply(ClientIdentity.NONE);
    }
}
