package io.rookery.registry.curator;

/**
 * How to reach ZooKeeper.
 *
 * @param connect {@code zookeeper.connect}: servers as {@code host:port}, separated by commas, then an optional chroot
 * @param connectionTimeoutMillis how long the start waits for a first connection
 */
public record ZooKeeperConfig(
        String connect, int sessionTimeoutMillis, int connectionTimeoutMillis, int maxRequestsInFlight) {}
