package io.rookery.replication;

import io.rookery.replication.fetch.FetchLimits;
import io.rookery.replication.follower.FollowerConfig;

/** The broker's settings that replication acts on. */
public record ReplicationConfig(int brokerId, long maxLagMillis, FetchLimits fetches, FollowerConfig followers) {}
