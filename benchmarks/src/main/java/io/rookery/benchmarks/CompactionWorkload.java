package io.rookery.benchmarks;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** Ten million keys are written twice. The figure is the time from turning compaction on until every first copy is gone. */
record CompactionWorkload() implements Workload {
    private static final String TOPIC = "compaction";
    private static final int KEYS = 10_000_000;
    private static final long CHECK_MILLIS = 250;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        TopicPartition partition = cluster.create(
                        TOPIC,
                        1,
                        List.of(1),
                        Map.of("min.insync.replicas", "1", "segment.bytes", String.valueOf(64 << 20)))
                .get(0);
        cluster.write(2 * KEYS, index -> record(index % KEYS));
        // The active segment is never cleaned, so a last record starts a new one.
        cluster.configure(ConfigResource.Type.TOPIC, TOPIC, Map.of("segment.ms", "1000"));
        Thread.sleep(1500);
        cluster.write(1, index -> record(KEYS));
        try (var consumer = cluster.consumer(Map.of("max.partition.fetch.bytes", 1, "max.poll.records", 1))) {
            consumer.assign(List.of(partition));
            long began = System.nanoTime();
            cluster.configure(
                    ConfigResource.Type.TOPIC,
                    TOPIC,
                    Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0"));
            Timing.waitUntil("the log is compacted", () -> {
                Thread.sleep(CHECK_MILLIS);
                consumer.seekToBeginning(List.of(partition));
                return consumer.poll(Duration.ofSeconds(5)).records(partition).stream()
                        .anyMatch(first -> first.offset() == KEYS);
            });
            return Map.of("compaction_s", Timing.secondsSince(began));
        } finally {
            cluster.admin().deleteTopics(List.of(TOPIC)).all().get();
        }
    }

    private static ProducerRecord<byte[], byte[]> record(long key) {
        byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(key).array();
        return new ProducerRecord<>(TOPIC, 0, bytes, bytes);
    }
}
