package io.rookery.api.metadata;

import io.rookery.protocol.LeaderAndEpoch;
import java.util.List;

/**
 * Who holds and leads a partition.
 *
 * @param eligibleReplicas those outside the ISR that have every committed record, and so may lead
 * @param lastEligibleReplicas those that were eligible until they stopped uncleanly
 */
public record PartitionMetadata(
        LeaderAndEpoch term,
        int partitionEpoch,
        List<Integer> replicas,
        List<Integer> isr,
        List<Integer> offlineReplicas,
        List<Integer> eligibleReplicas,
        List<Integer> lastEligibleReplicas) {}
