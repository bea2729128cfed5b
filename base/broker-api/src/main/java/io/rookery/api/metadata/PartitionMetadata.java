package io.rookery.api.metadata;

import io.rookery.protocol.LeaderAndEpoch;
import java.util.List;

/** Who holds and leads a partition. */
public record PartitionMetadata(
        LeaderAndEpoch term,
        int partitionEpoch,
        List<Integer> replicas,
        List<Integer> isr,
        List<Integer> offlineReplicas) {}
