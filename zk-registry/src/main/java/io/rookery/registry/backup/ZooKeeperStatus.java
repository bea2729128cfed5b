package io.rookery.registry.backup;

/** How a ZooKeeper compares with what a broker has seen of its cluster. */
public enum ZooKeeperStatus {
    CURRENT,
    EMPTY,
    OTHER_CLUSTER,
    /** It lacks a change that the broker has seen. */
    BEHIND,
    /** A restore is under way, or was interrupted. */
    RESTORING,
    /** It has been restored since the broker last saw it. */
    RESTORED
}
