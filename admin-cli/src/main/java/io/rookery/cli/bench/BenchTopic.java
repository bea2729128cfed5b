package io.rookery.cli.bench;

import io.rookery.cli.client.AdminConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartition;

/** The topic of a run. Closing it deletes the topic if the run made it. */
record BenchTopic(AdminConnection connection, String name, int partitionCount, boolean temporary)
        implements AutoCloseable {
    static BenchTopic existing(AdminConnection connection, String name) {
        return new BenchTopic(
                connection, name, connection.partitions(name, List.of()).size(), false);
    }

    static BenchTopic create(AdminConnection connection, int partitions, int replicas) {
        String name = "rookery-bench-" + UUID.randomUUID();
        // The age is a limit on what a run that is killed leaves behind.
        var topic = new NewTopic(name, partitions, (short) replicas)
                .configs(Map.of(
                        "retention.ms", String.valueOf(Duration.ofHours(1).toMillis())));
        connection.await(connection.admin().createTopics(List.of(topic)).all(), "create a topic for the run");
        return new BenchTopic(connection, name, partitions, true);
    }

    List<TopicPartition> partitions() {
        return IntStream.range(0, partitionCount)
                .mapToObj(index -> new TopicPartition(name, index))
                .toList();
    }

    @Override
    public void close() {
        if (temporary) {
            connection.await(connection.admin().deleteTopics(List.of(name)).all(), "delete topic '" + name + "'");
        }
    }
}
