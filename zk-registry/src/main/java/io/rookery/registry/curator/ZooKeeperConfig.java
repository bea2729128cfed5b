package io.rookery.registry.curator;

import java.util.Optional;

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

    /** For an open ZooKeeper. */
    public ZooKeeperConfig(
            String connect, int sessionTimeoutMillis, int connectionTimeoutMillis, int maxRequestsInFlight) {
        this(
                connect,
                sessionTimeoutMillis,
                connectionTimeoutMillis,
                maxRequestsInFlight,
                Optional.empty(),
                ZooKeeperTls.OFF,
                false);
    }
}
