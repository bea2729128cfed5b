package io.rookery.protocol;

/** How many replicas a partition has. */
public final class ReplicationFactor {
    /** When nobody has chosen, and the cluster has that many brokers. */
    public static final int DEFAULT = 3;

    private ReplicationFactor() {}
}
