package io.rookery.registry.curator;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to reach ZooKeeper. The login is not here, since ZooKeeper's client takes it from the JVM's JAAS file.
 *
 * @param connect {@code zookeeper.connect}: servers as {@code host:port}, separated by commas, then an optional chroot
 * @param connectionTimeoutMillis how long the start waits for a first connection
 * @param socketClass the kind of socket that ZooKeeper's client uses; by default, one that suits
 * @param securesNodes whether only their creator may change new nodes
 */
public record ZooKeeperConfig(
        String connect,
        int sessionTimeoutMillis,
        int connectionTimeoutMillis,
        int maxRequestsInFlight,
        Optional<String> socketClass,
        ZooKeeperTls tls,
        boolean securesNodes) {

    /** Every value must be given, unless it is optional. */
    public static Builder builder() {
        return new Builder();
    }

    /** Takes the values by name. */
    public static final class Builder {
        private @Nullable String connect;
        private @Nullable Integer sessionTimeoutMillis;
        private @Nullable Integer connectionTimeoutMillis;
        private @Nullable Integer maxRequestsInFlight;
        private Optional<String> socketClass = Optional.empty();
        private @Nullable ZooKeeperTls tls;
        private @Nullable Boolean securesNodes;

        private Builder() {}

        public Builder connect(String value) {
            connect = value;
            return this;
        }

        public Builder sessionTimeoutMillis(int value) {
            sessionTimeoutMillis = value;
            return this;
        }

        public Builder connectionTimeoutMillis(int value) {
            connectionTimeoutMillis = value;
            return this;
        }

        public Builder maxRequestsInFlight(int value) {
            maxRequestsInFlight = value;
            return this;
        }

        public Builder socketClass(Optional<String> value) {
            socketClass = value;
            return this;
        }

        public Builder tls(ZooKeeperTls value) {
            tls = value;
            return this;
        }

        public Builder securesNodes(boolean value) {
            securesNodes = value;
            return this;
        }

        public ZooKeeperConfig build() {
            return new ZooKeeperConfig(
                    requireNonNull(connect, "connect"),
                    requireNonNull(sessionTimeoutMillis, "sessionTimeoutMillis"),
                    requireNonNull(connectionTimeoutMillis, "connectionTimeoutMillis"),
                    requireNonNull(maxRequestsInFlight, "maxRequestsInFlight"),
                    socketClass,
                    requireNonNull(tls, "tls"),
                    requireNonNull(securesNodes, "securesNodes"));
        }
    }
}
