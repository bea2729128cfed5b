package io.rookery.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Rounds of 250 MB in records of 1 KB, written to six partitions and read back at the same time. */
record ThroughputWorkload() implements Workload {
    private static final int PARTITIONS = 6;
    private static final int RECORDS = 250_000;
    private static final int RECORD_BYTES = 1000;
    private static final int WARM_UP_ROUNDS = 6;
    private static final int ROUNDS = 5;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        var rounds = new AtomicLong();
        Timing.median(WARM_UP_ROUNDS, () -> megabytesPerSecond(cluster, "bulk-" + rounds.incrementAndGet()));
        return Map.of(
                "bulk_mb_per_s",
                Timing.median(ROUNDS, () -> megabytesPerSecond(cluster, "bulk-" + rounds.incrementAndGet())));
    }

    private static double megabytesPerSecond(ClusterUnderTest cluster, String topic) throws Exception {
        List<TopicPartition> partitions = cluster.create(topic, PARTITIONS);
        byte[] value = new byte[RECORD_BYTES];
        new Random(1).nextBytes(value);
        var read = new AtomicLong();
        try (var threads = new ConsumerThreads()) {
            var consumer = cluster.consumer(Map.of("auto.offset.reset", "earliest", "receive.buffer.bytes", -1));
            consumer.assign(partitions);
            threads.add(
                    consumer,
                    () -> read.addAndGet(consumer.poll(Duration.ofMillis(100)).count()));
            long began = System.nanoTime();
            cluster.write(RECORDS, index -> new ProducerRecord<>(topic, index % PARTITIONS, null, value));
            Timing.waitUntil("all is read back", () -> read.get() == RECORDS);
            return RECORDS * (RECORD_BYTES / 1e6) / Timing.secondsSince(began);
        } finally {
            cluster.admin().deleteTopics(List.of(topic)).all().get();
        }
    }
}
