package io.rookery.cli.records;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Takes records from a consumer up to the ends that were asked for, and knows how far it has handed them on. */
final class BoundedConsumer {
    private static final Duration POLL = Duration.ofMillis(100);

    private final Consumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, Long> ends;
    private final Set<TopicPartition> unfinished;
    private long wanted;

    /** With no ends, only the count stops it. */
    BoundedConsumer(Consumer<byte[], byte[]> consumer, Map<TopicPartition, Long> ends, long count) {
        this.consumer = consumer;
        this.ends = ends;
        this.unfinished = new HashSet<>(ends.keySet());
        this.wanted = count;
    }

    boolean isOver() {
        // The position also passes what is never delivered, such as transaction markers and compacted records.
        List<TopicPartition> finished = unfinished.stream()
                .filter(partition -> consumer.position(partition) >= end(partition))
                .toList();
        finished.forEach(unfinished::remove);
        consumer.pause(finished);
        return wanted == 0 || (!ends.isEmpty() && unfinished.isEmpty());
    }

    List<ConsumerRecord<byte[], byte[]>> next() {
        List<ConsumerRecord<byte[], byte[]>> taken = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            if (wanted > 0 && record.offset() < end(partitionOf(record))) {
                taken.add(record);
                wanted--;
            }
        }
        return taken;
    }

    /** Must come before the next poll, in which the partitions may pass to another member. */
    void commit(List<ConsumerRecord<byte[], byte[]>> records) {
        Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
        records.forEach(record -> positions.put(
                partitionOf(record), new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), "")));
        if (!positions.isEmpty()) {
            consumer.commitSync(positions);
        }
    }

    private long end(TopicPartition partition) {
        return ends.getOrDefault(partition, Long.MAX_VALUE);
    }

    private static TopicPartition partitionOf(ConsumerRecord<?, ?> record) {
        return new TopicPartition(record.topic(), record.partition());
    }
}
