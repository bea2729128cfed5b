package io.rookery.network;

/**
 * The settings of a {@link NettyTransport}. All but the first two concern the connections that it accepts.
 *
 * @param threadPrefix starts the name of every thread
 * @param loops how many threads serve connections, besides one for each control-plane listener
 * @param sendBufferBytes the socket's, or {@link #SYSTEM_DEFAULT}
 * @param receiveBufferBytes the socket's, or {@link #SYSTEM_DEFAULT}
 * @param maxIdleMillis how long a connection may do nothing; zero or less is for ever
 * @param maxRequestsInFlight a connection is not read while it has this many requests unanswered
 * @param maxBytesInFlight nor while they amount to this many bytes
 */
public record NetworkConfig(
        String threadPrefix,
        int loops,
        int maxRequestBytes,
        int sendBufferBytes,
        int receiveBufferBytes,
        int backlog,
        long maxIdleMillis,
        int maxRequestsInFlight,
        long maxBytesInFlight,
        Stalls stalls) {
    /** Leaves a socket buffer for the operating system to size. */
    public static final int SYSTEM_DEFAULT = -1;

    /**
     * What connections that stall may hold.
     *
     * @param maxReceivingBytes the memory for all the requests that have only partly arrived
     * @param maxBacklogBytes the memory for all unread answers, and for whole requests that wait their turn
     * @param maxMillis how long a request that has begun may stand still
     */
    public record Stalls(long maxReceivingBytes, long maxBacklogBytes, long maxMillis) {}
}
