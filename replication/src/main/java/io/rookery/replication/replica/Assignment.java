package io.rookery.replication.replica;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.List;

/**
 * What the controller says of a partition.
 *
 * @param adding those of the replicas that a move is bringing in
 * @param minimumIsr with a smaller ISR the controller takes the replicas that left it for complete
 */
public record Assignment(
        TopicPartition id,
        Uuid topicId,
        Term term,
        int partitionEpoch,
        List<Integer> replicas,
        List<Integer> adding,
        List<Integer> isr,
        int minimumIsr) {}
