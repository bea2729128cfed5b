package io.rookery.api.route;

import java.util.function.Supplier;

/** The connection that a request came in on. It is used only on its loop. */
public interface ClientConnection {
    /** A connection that this broker accepted later has a higher number. */
    long number();

    /** Runs the task if a long wait should be given up: the connection has closed, or requests pile up behind it. */
    void onEndOfWait(Runnable task);

    /** The connection's one state of this class, which is made when it is first asked for. */
    <T extends ConnectionState> T state(Class<T> type, Supplier<T> initial);
}
