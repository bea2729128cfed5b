package io.rookery.network;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The settings of the transport on real sockets. All but the first two concern the connections that it accepts.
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
    public record Stalls(long maxReceivingBytes, long maxBacklogBytes, long maxMillis) {
        /** Every value must be given. */
        public static Builder builder() {
            return new Builder();
        }

        /** Takes the values by name. */
        public static final class Builder {
            private @Nullable Long maxReceivingBytes;
            private @Nullable Long maxBacklogBytes;
            private @Nullable Long maxMillis;

            private Builder() {}

            public Builder maxReceivingBytes(long value) {
                maxReceivingBytes = value;
                return this;
            }

            public Builder maxBacklogBytes(long value) {
                maxBacklogBytes = value;
                return this;
            }

            public Builder maxMillis(long value) {
                maxMillis = value;
                return this;
            }

            public Stalls build() {
                return new Stalls(
                        requireNonNull(maxReceivingBytes, "maxReceivingBytes"),
                        requireNonNull(maxBacklogBytes, "maxBacklogBytes"),
                        requireNonNull(maxMillis, "maxMillis"));
            }
        }
    }

    /** Every value must be given. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable String threadPrefix;
        private @Nullable Integer loops;
        private @Nullable Integer maxRequestBytes;
        private @Nullable Integer sendBufferBytes;
        private @Nullable Integer receiveBufferBytes;
        private @Nullable Integer backlog;
        private @Nullable Long maxIdleMillis;
        private @Nullable Integer maxRequestsInFlight;
        private @Nullable Long maxBytesInFlight;
        private @Nullable Stalls stalls;

        private Builder() {}

        public Builder threadPrefix(String value) {
            threadPrefix = value;
            return this;
        }

        public Builder loops(int value) {
            loops = value;
            return this;
        }

        public Builder maxRequestBytes(int value) {
            maxRequestBytes = value;
            return this;
        }

        public Builder sendBufferBytes(int value) {
            sendBufferBytes = value;
            return this;
        }

        public Builder receiveBufferBytes(int value) {
            receiveBufferBytes = value;
            return this;
        }

        public Builder backlog(int value) {
            backlog = value;
            return this;
        }

        public Builder maxIdleMillis(long value) {
            maxIdleMillis = value;
            return this;
        }

        public Builder maxRequestsInFlight(int value) {
            maxRequestsInFlight = value;
            return this;
        }

        public Builder maxBytesInFlight(long value) {
            maxBytesInFlight = value;
            return this;
        }

        public Builder stalls(Stalls value) {
            stalls = value;
            return this;
        }

        public NetworkConfig build() {
            return new NetworkConfig(
                    requireNonNull(threadPrefix, "threadPrefix"),
                    requireNonNull(loops, "loops"),
                    requireNonNull(maxRequestBytes, "maxRequestBytes"),
                    requireNonNull(sendBufferBytes, "sendBufferBytes"),
                    requireNonNull(receiveBufferBytes, "receiveBufferBytes"),
                    requireNonNull(backlog, "backlog"),
                    requireNonNull(maxIdleMillis, "maxIdleMillis"),
                    requireNonNull(maxRequestsInFlight, "maxRequestsInFlight"),
                    requireNonNull(maxBytesInFlight, "maxBytesInFlight"),
                    requireNonNull(stalls, "stalls"));
        }
    }
}
