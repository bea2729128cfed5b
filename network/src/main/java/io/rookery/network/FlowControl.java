package io.rookery.network;

/** How a session that cannot serve a request yet slows its connection down. It is for the peer's loop. */
public interface FlowControl {
    /**
     * Counts so many more bytes of requests that the session has not released, or fewer. They count against the
     * broker's budget until they are given back, even after the connection has closed.
     */
    void keep(long change);

    /** A muted connection is not read. */
    void setMuted(boolean muted);
}
