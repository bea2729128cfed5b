package io.rookery.cli.plan;

import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** Where a partition is, with its preferred leader first, and the size of one replica. */
public record PartitionPlacement(TopicPartition partition, List<Integer> replicas, long bytes) {}
