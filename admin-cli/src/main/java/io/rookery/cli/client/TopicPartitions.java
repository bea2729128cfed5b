package io.rookery.cli.client;

import org.apache.kafka.common.TopicPartition;

/** Converts between the admin client's name for a partition and the broker's, which the planner uses. */
public final class TopicPartitions {
    private TopicPartitions() {}

    public static io.rookery.protocol.TopicPartition fromClient(TopicPartition partition) {
        return new io.rookery.protocol.TopicPartition(partition.topic(), partition.partition());
    }

    public static TopicPartition toClient(io.rookery.protocol.TopicPartition partition) {
        return new TopicPartition(partition.topic(), partition.partition());
    }
}
