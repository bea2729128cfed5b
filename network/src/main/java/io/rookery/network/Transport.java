package io.rookery.network;

import io.rookery.protocol.Address;
import io.rookery.protocol.Endpoint;
import io.rookery.protocol.message.RequestChannel;
import java.util.Map;

/** The only source of sockets. */
public interface Transport extends WebClient, AutoCloseable {
    /**
     * Binds the endpoint's address now; connections wait in the backlog until {@link Listener#accept}. A control-plane
     * listener has a loop of its own. An address that cannot be bound is a {@link io.rookery.runtime.StartupException}.
     */
    Listener bind(Endpoint endpoint, boolean controlPlane);

    /** Holds for the connections that are accepted from now on. Until the first call, there is no limit. */
    void limit(ConnectionLimits limits);

    /** New connections a second from these IP addresses or host names, and from each other one. */
    void limitAddresses(Map<String, Integer> rates, int otherwise);

    /** The time-out covers connecting and logging in, and the wait for each answer. */
    RequestChannel connect(Address address, ClientSecurity security, String clientId, int timeoutMillis);

    /** Ends the connections that the listeners have accepted, even if their loops hang. New ones are turned away until the loops run again. */
    void breakAcceptedConnections();

    /** Closes every listener and connection, and ends the loops. */
    @Override
    void close();
}
