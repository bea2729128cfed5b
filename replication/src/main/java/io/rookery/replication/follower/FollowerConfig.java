package io.rookery.replication.follower;

/** How followers fetch: the {@code replica.fetch} settings. */
public record FollowerConfig(
        int fetchersPerLeader,
        int maxWaitMillis,
        int minBytes,
        int maxPartitionBytes,
        int maxResponseBytes,
        long maxBackoffMillis) {}
