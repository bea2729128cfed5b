package io.rookery.healing.plan;

import io.rookery.protocol.TopicPartition;
import java.util.List;

/** Where a partition is, with its preferred leader first, and the size of one replica. */
public record PartitionPlacement(TopicPartition partition, List<Integer> replicas, long bytes) {}
