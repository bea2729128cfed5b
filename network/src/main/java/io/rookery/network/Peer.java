package io.rookery.network;

import java.util.concurrent.Executor;

/**
 * The other end of a connection.
 *
 * @param listener the name of the listener that it came in on
 * @param host its IP address, as text
 * @param loop the one thread that calls its session
 * @param advertisedListener the listener whose addresses it is told. Only the console's visitors have another here
 */
public record Peer(String listener, String host, Executor loop, String advertisedListener) {
    public Peer(String listener, String host, Executor loop) {
        this(listener, host, loop, listener);
    }
}
