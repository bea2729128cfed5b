package io.rookery.replication;

import io.rookery.replication.fetch.FetchLimits;
import io.rookery.replication.follower.FollowerConfig;
import io.rookery.replication.replica.FlushBeforeAck;

/** The broker's settings that replication acts on. */
public record ReplicationConfig(
        int brokerId,
        long maxLagMillis,
        FlushBeforeAck flushBeforeAck,
        FetchLimits fetches,
        FollowerConfig followers) {}
