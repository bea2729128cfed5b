package io.rookery.broker.metadata;

import io.rookery.replication.replica.LeaderAndEpoch;
import java.util.List;

/** Who holds and leads a partition. */
public record PartitionMetadata(
        LeaderAndEpoch term,
        int partitionEpoch,
        List<Integer> replicas,
        List<Integer> isr,
        List<Integer> offlineReplicas) {}
