package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** One producer commits transactions of a record in each of three partitions, and a consumer waits to see them. */
record TransactionWorkload() implements Workload {
    private static final double WARM_UP_SECONDS = 12;
    private static final double ROUND_SECONDS = 3;
    private static final int VALUE_BYTES = 100;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        List<TopicPartition> partitions = cluster.create("transactions", 3);
        Queue<Long> delays = new ConcurrentLinkedQueue<>();
        try (var producer = cluster.producer(Map.of("transactional.id", "transactions", "linger.ms", 0));
                var threads = new ClientThreads()) {
            var consumer =
                    cluster.consumer(Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest"));
            consumer.assign(partitions);
            threads.add(
                    consumer,
                    () -> consumer.poll(Duration.ofMillis(100))
                            .forEach(record -> delays.add(System.nanoTime()
                                    - ByteBuffer.wrap(record.value()).getLong())));
            producer.initTransactions();
            commitFor(cluster.scale().seconds(WARM_UP_SECONDS), producer, partitions);
            delays.clear();
            Map<String, Double> figures = Timing.medians(
                    cluster.scale().rounds(3),
                    () -> Map.of(
                            "transactions_per_s",
                            commitFor(cluster.scale().seconds(ROUND_SECONDS), producer, partitions)));
            Timing.waitUntil("a transaction is seen", () -> !delays.isEmpty());
            figures.put(
                    "transaction_seen_p50_ms",
                    Timing.median(delays.stream().map(nanos -> nanos / 1e6).toList()));
            return figures;
        }
    }

    /** Each value starts with the time at which its transaction began. */
    static void commitOne(Producer<byte[], byte[]> producer, List<TopicPartition> partitions) {
        byte[] value =
                ByteBuffer.allocate(VALUE_BYTES).putLong(System.nanoTime()).array();
        producer.beginTransaction();
        partitions.forEach(to -> producer.send(new ProducerRecord<>(to.topic(), to.partition(), null, value)));
        producer.commitTransaction();
    }

    private static double commitFor(
            double seconds, Producer<byte[], byte[]> producer, List<TopicPartition> partitions) {
        long began = System.nanoTime();
        int commits = 0;
        for (; Timing.secondsSince(began) < seconds; commits++) {
            commitOne(producer, partitions);
        }
        return commits / Timing.secondsSince(began);
    }
}
