package io.rookery.broker.metadata;

import io.rookery.replication.replica.Term;
import java.util.List;

/** Who holds and leads a partition. */
public record PartitionState(
        Term term, int partitionEpoch, List<Integer> replicas, List<Integer> isr, List<Integer> offlineReplicas) {}
