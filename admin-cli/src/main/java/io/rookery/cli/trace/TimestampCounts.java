package io.rookery.cli.trace;

import static java.util.Objects.requireNonNull;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Counts a topic's committed records by their timestamps, which mirroring keeps while it changes offsets and times of
 * arrival. It reads them with the stock consumer, so the cluster may be Kafka.
 */
record TimestampCounts(Console console, long sinceMillis, long periodMillis) {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);
    private static final long PROGRESS_RECORDS = 1_000_000;

    /** By the start of each period. */
    SortedMap<Long, Long> in(ClusterOptions cluster, String topic) {
        List<TopicPartition> partitions;
        try (AdminConnection connection = cluster.connect()) {
            partitions = connection.partitions(topic, List.of()).stream()
                    .map(DescribedPartition::id)
                    .toList();
        }
        Map<String, Object> properties = cluster.clientProperties(Map.of());
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        properties.putAll(Map.of(
                ConsumerConfig.CLIENT_ID_CONFIG,
                ClientIdentity.AUDIT_CLIENT_ID,
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest"));
        try (Consumer<byte[], byte[]> consumer = cluster.create(
                () -> new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer()))) {
            return ClientFailures.attempt("read topic '" + topic + "'", () -> count(consumer, partitions));
        }
    }

    private SortedMap<Long, Long> count(Consumer<byte[], byte[]> consumer, List<TopicPartition> partitions) {
        consumer.assign(partitions);
        Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(partitions));
        consumer.offsetsForTimes(
                        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> sinceMillis)))
                .forEach((partition, first) ->
                        consumer.seek(partition, first == null ? requireNonNull(ends.get(partition)) : first.offset()));
        SortedMap<Long, Long> counts = new TreeMap<>();
        long read = 0;
        long lastPositions = -1;
        long deadline = 0;
        while (true) {
            List<TopicPartition> finished = ends.keySet().stream()
                    .filter(partition -> consumer.position(partition) >= requireNonNull(ends.get(partition)))
                    .toList();
            finished.forEach(ends::remove);
            consumer.pause(finished);
            if (ends.isEmpty()) {
                return counts;
            }
            long positions = partitions.stream().mapToLong(consumer::position).sum();
            deadline = positions == lastPositions ? deadline : System.nanoTime() + PATIENCE_NANOS;
            lastPositions = positions;
            if (System.nanoTime() - deadline > 0) {
                throw new CommandException(
                        "Cannot read %s: nothing has come for a minute.".formatted(Words.some(ends.keySet())));
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.timestamp() >= sinceMillis
                        && record.offset()
                                < ends.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
                    counts.merge(record.timestamp() - record.timestamp() % periodMillis, 1L, Long::sum);
                }
                if (++read % PROGRESS_RECORDS == 0) {
                    console.progress("Counting %s: %d records.".formatted(record.topic(), read));
                }
            }
        }
    }
}
