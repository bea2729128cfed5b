package io.rookery.it.harness;

import static io.rookery.it.harness.Patience.waitFor;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Gathers the values that a {@code read_committed} consumer sees in a topic, from its beginning. */
public final class CommittedReader implements AutoCloseable {
    private final String topic;
    private final KafkaConsumer<String, String> consumer;
    private final List<String> values = new ArrayList<>();

    public CommittedReader(String bootstrapServers, String topic) {
        this.topic = topic;
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", bootstrapServers,
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest");
        consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        consumer.assign(consumer.partitionsFor(topic, Patience.LIMIT).stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList());
    }

    public void awaitAtLeast(int count) {
        readUntil(count + " records in " + topic, () -> values.size() >= count);
    }

    /** All that is committed by now, in the order of each partition. */
    public List<String> all() {
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment(), Patience.LIMIT);
        readUntil(
                "the end of " + topic,
                () -> ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue()));
        return List.copyOf(values);
    }

    @Override
    public void close() {
        consumer.close();
    }

    private void readUntil(String what, BooleanSupplier isDone) {
        waitFor(what).pollInSameThread().until(() -> {
            consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
            return isDone.getAsBoolean();
        });
    }
}
