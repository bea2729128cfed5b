package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.OffsetResolver;
import io.rookery.cli.client.Position;
import io.rookery.cli.console.CommandException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads a dead-letter topic from its start to the end that it has now, and commits nothing. */
record DeadLetterScan(AdminConnection connection, String topic) {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    void forEach(Consumer<ConsumerRecord<byte[], byte[]>> action) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        new OffsetResolver(connection)
                .find(connection.partitions(topic, List.of()), Position.Edge.START).stream()
                        .filter(found -> found.start() < found.end())
                        .forEach(found -> ends.put(found.partition(), found.end()));
        KafkaConsumer<byte[], byte[]> consumer = connection
                .cluster()
                .create(() ->
                        new KafkaConsumer<>(properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        try {
            consumer.assign(ends.keySet());
            long progressNanos = System.nanoTime();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    if (record.offset() < ends.getOrDefault(new TopicPartition(topic, record.partition()), 0L)) {
                        action.accept(record);
                        progressNanos = System.nanoTime();
                    }
                }
                if (System.nanoTime() - progressNanos > PATIENCE.toNanos()) {
                    throw new CommandException(
                            "Cannot read topic '%s' to its end. Check 'rookery health'. Nothing has changed."
                                    .formatted(topic));
                }
            }
        } catch (KafkaException e) {
            throw ClientFailures.cannot("read topic '" + topic + "'", e);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private Map<String, Object> properties() {
        Map<String, Object> properties =
                connection.cluster().clientProperties(Map.of(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false));
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        return properties;
    }
}
