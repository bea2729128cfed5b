package io.rookery.network;

import java.util.concurrent.Executor;

/**
 * The other end of a connection.
 *
 * @param listener the name of the listener that it came in on
 * @param host its IP address, as text
 * @param loop the one thread that calls its session
 */
public record Peer(String listener, String host, Executor loop) {}
