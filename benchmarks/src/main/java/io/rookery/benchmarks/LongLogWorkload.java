package io.rookery.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** One partition on broker 1, of 2 GB at scale 1. */
enum LongLogWorkload implements Workload {
    FILL {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            cluster.create(PARTITION.topic(), 1, List.of(1), Map.of("min.insync.replicas", "1"));
            byte[] value = new byte[RECORD_BYTES];
            new Random(1).nextBytes(value);
            int count = RECORDS * cluster.scale();
            // A record for each millisecond, so that a time names one offset.
            long firstMillis = System.currentTimeMillis() - count;
            long began = System.nanoTime();
            cluster.write(count, index -> new ProducerRecord<>(PARTITION.topic(), 0, firstMillis + index, null, value));
            return Map.of("fill_mb_per_s", count * (RECORD_BYTES / 1e6) / Timing.secondsSince(began));
        }
    },

    SEEK {
        @Override
        public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
            var random = new Random();
            int count = RECORDS * cluster.scale();
            // Without a wait, no fetch is still held when the next seek comes.
            try (var consumer = cluster.consumer(Map.of("max.partition.fetch.bytes", 1, "fetch.max.wait.ms", 0))) {
                consumer.assign(List.of(PARTITION));
                long firstMillis = timestampAt(consumer, 0);
                double byOffset = Timing.median(SEEKS, () -> {
                    long began = System.nanoTime();
                    timestampAt(consumer, random.nextInt(count));
                    return Timing.secondsSince(began);
                });
                double byTime = Timing.median(SEEKS, () -> secondsToFind(cluster, firstMillis, random.nextInt(count)));
                return Map.of("seek_by_offset_ms", 1000 * byOffset, "seek_by_time_ms", 1000 * byTime);
            }
        }
    };

    static final TopicPartition PARTITION = new TopicPartition("long", 0);
    static final int RECORD_BYTES = 10_000;

    private static final int RECORDS = 200_000;
    private static final int SEEKS = 101;

    private static long timestampAt(KafkaConsumer<byte[], byte[]> consumer, long offset) {
        consumer.seek(PARTITION, offset);
        return consumer.poll(Duration.ofMinutes(1)).iterator().next().timestamp();
    }

    private static double secondsToFind(ClusterUnderTest cluster, long firstMillis, long offset) throws Exception {
        long began = System.nanoTime();
        long found = cluster.admin()
                .listOffsets(Map.of(PARTITION, OffsetSpec.forTimestamp(firstMillis + offset)))
                .partitionResult(PARTITION)
                .get()
                .offset();
        if (found != offset) {
            throw new IllegalStateException("The time of offset " + offset + " led to " + found);
        }
        return Timing.secondsSince(began);
    }
}
