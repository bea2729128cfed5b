package io.rookery.network;

import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** A bound port. */
public interface Listener {
    /** The port in use, which differs from the one asked for if that was 0. */
    int port();

    /**
     * Starts to serve, with a new session for each connection. The security must be that of the endpoint's protocol.
     */
    void accept(ServerSecurity security, Function<Peer, Session> sessions);

    /** Closes the port and its connections. Once the stage completes, no session is called again. */
    CompletionStage<Void> close();
}
