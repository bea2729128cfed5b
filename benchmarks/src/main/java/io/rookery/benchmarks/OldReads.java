package io.rookery.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A writer's p99 on broker 1, in turn alone and while a consumer reads the {@link LongLog} there, at up to 50 MB/s at
 * scale 1. Drop that log's files from the page cache first.
 */
record OldReads() implements Workload {
    private static final String TOPIC = "beside-old-reads";
    private static final int WARM_UP_WRITES = 20_000;
    private static final int ROUNDS = 3;
    private static final int WRITES_PER_ROUND = 1500;
    private static final long PAUSE_NANOS = 1_000_000;
    private static final double MEGABYTES_PER_SECOND = 50;

    @Override
    public Map<String, Double> run(Cluster cluster) throws Exception {
        cluster.create(TOPIC, 1, List.of(1, 2, 3), Map.of());
        var alone = DoubleStream.builder();
        var beside = DoubleStream.builder();
        var records = new AtomicLong();
        double readingSeconds = 0;
        try (var producer = cluster.producer(Map.of("linger.ms", 0))) {
            write(producer, WARM_UP_WRITES, 0, DoubleStream.builder());
            for (int round = 0; round < ROUNDS; round++) {
                write(producer, WRITES_PER_ROUND, PAUSE_NANOS, alone);
                try (var crowd = new Crowd()) {
                    readOn(cluster, crowd, records);
                    long began = System.nanoTime();
                    write(producer, WRITES_PER_ROUND, PAUSE_NANOS, beside);
                    readingSeconds += Timing.secondsSince(began);
                }
            }
        }
        return Map.of(
                "write_p99_alone_ms", p99(alone),
                "write_p99_beside_reader_ms", p99(beside),
                "old_read_mb_per_s", megabytes(records.get()) / readingSeconds);
    }

    private static void readOn(Cluster cluster, Crowd crowd, AtomicLong records) {
        var consumer = cluster.consumer(Map.of());
        long first = records.get();
        consumer.assign(List.of(LongLog.PARTITION));
        consumer.seek(LongLog.PARTITION, first);
        long began = System.nanoTime();
        crowd.add(consumer, () -> {
            long read = records.addAndGet(consumer.poll(Duration.ofMillis(100)).count()) - first;
            double dueSeconds = megabytes(read) / (MEGABYTES_PER_SECOND * cluster.scale());
            LockSupport.parkNanos((long) (1e9 * (dueSeconds - Timing.secondsSince(began))));
        });
    }

    private static void write(
            KafkaProducer<byte[], byte[]> producer, int count, long pauseNanos, DoubleStream.Builder millis)
            throws Exception {
        for (int index = 0; index < count; index++) {
            long began = System.nanoTime();
            producer.send(new ProducerRecord<>(TOPIC, new byte[100])).get();
            millis.add(1000 * Timing.secondsSince(began));
            LockSupport.parkNanos(pauseNanos);
        }
    }

    private static double megabytes(long records) {
        return records * (LongLog.RECORD_BYTES / 1e6);
    }

    private static double p99(DoubleStream.Builder figures) {
        double[] sorted = figures.build().sorted().toArray();
        return sorted[sorted.length * 99 / 100];
    }
}
