package io.rookery.healing.plan;

import io.rookery.protocol.TopicPartition;
import java.util.List;

/** Where a partition is, with its preferred leader first, and the size of one replica. */
public record PartitionPlacement(TopicPartition partition, List<Integer> replicas, long bytes, Traffic traffic) {
    /** For a partition that is idle, or whose traffic is not known. */
    public PartitionPlacement(TopicPartition partition, List<Integer> replicas, long bytes) {
        this(partition, replicas, bytes, Traffic.NONE);
    }

    public PartitionPlacement on(List<Integer> others) {
        return new PartitionPlacement(partition, others, bytes, traffic);
    }
}
