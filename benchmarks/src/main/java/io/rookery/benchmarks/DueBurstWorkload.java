package io.rookery.benchmarks;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The delays of a writer to another topic, before and while a million records that are due in one instant are copied. */
record DueBurstWorkload() implements Workload {
    private static final int RECORDS = 1_000_000;
    private static final int PARTITIONS = 3;
    private static final int LEAD_MILLIS = 30_000;
    private static final int ALONE_MILLIS = 10_000;
    private static final int WRITES_BETWEEN_LOOKS = 200;
    private static final long PAUSE_NANOS = 1_000_000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        RoutedPair pair = RoutedPair.create(cluster, "burst");
        String other = pair.sources().get(0).topic() + "-beside";
        cluster.create(other, PARTITIONS);
        long dueMillis = System.currentTimeMillis() + LEAD_MILLIS;
        cluster.write(RECORDS, index -> pair.dueAt(index, dueMillis));
        if (System.currentTimeMillis() > dueMillis - 2 * ALONE_MILLIS) {
            throw new IllegalStateException("Writing the records left no time for the warm-up");
        }
        try (var producer = cluster.producer(Map.of("linger.ms", 0))) {
            write(producer, other, 0, () -> System.currentTimeMillis() >= dueMillis - ALONE_MILLIS);
            // It asks for the copies here too, so that both parts bear that cost.
            double[] alone = write(producer, other, PAUSE_NANOS, () -> pair.copies(cluster) > 0);
            double[] beside = write(producer, other, PAUSE_NANOS, () -> pair.copies(cluster) >= RECORDS);
            return Map.of(
                    "burst_drained_s", (System.currentTimeMillis() - dueMillis) / 1000.0,
                    "write_p50_alone_ms", Timing.percentile(alone, 50),
                    "write_p99_alone_ms", Timing.percentile(alone, 99),
                    "write_p50_beside_burst_ms", Timing.percentile(beside, 50),
                    "write_p99_beside_burst_ms", Timing.percentile(beside, 99));
        }
    }

    private static double[] write(
            KafkaProducer<byte[], byte[]> producer, String topic, long pauseNanos, Callable<Boolean> isOver)
            throws Exception {
        var millis = DoubleStream.builder();
        while (!isOver.call()) {
            for (int index = 0; index < WRITES_BETWEEN_LOOKS; index++) {
                long sent = System.nanoTime();
                producer.send(new ProducerRecord<>(topic, index % PARTITIONS, null, new byte[100]))
                        .get();
                millis.add(1000 * Timing.secondsSince(sent));
                LockSupport.parkNanos(pauseNanos);
            }
        }
        return millis.build().sorted().toArray();
    }
}
