package io.rookery.protocol.message;

import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** A connection to one broker, opened on first use and again after each failure. Any thread may use it. */
public interface RequestChannel extends AutoCloseable {
    /**
     * Sends the request once, after those given earlier. The stage completes on {@link #loop()}; it fails with an
     * {@link java.io.IOException} if the connection is refused, breaks, times out or has been closed. The channel
     * releases the request, and the caller the response. The request must be one that is answered: not acks=0.
     */
    <R extends Response> CompletionStage<R> send(Request<R> request, int version);

    /** The listener runs on {@link #loop()} when a connection ends with no request to fail, which is the usual sign. */
    void onBrokenWhileIdle(Runnable listener);

    /** The one thread that does this channel's work. */
    Executor loop();

    @Override
    void close();
}
