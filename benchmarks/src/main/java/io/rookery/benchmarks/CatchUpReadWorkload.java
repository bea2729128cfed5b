package io.rookery.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A writer's delays on the first of the replicas, in turn alone and while a {@link CatchUpConsumer} reads there, at up to 50 MB/s at scale 1.
 * Drop the {@link LongLogWorkload} from the page cache first.
 */
record CatchUpReadWorkload(TopicPartition old, List<Integer> replicas, int warmUpSeconds, int turns)
        implements Workload {
    private static final long PAUSE_NANOS = 1_000_000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        cluster.create(topic(), 1, replicas, Map.of());
        var alone = DoubleStream.builder();
        var beside = DoubleStream.builder();
        double megabytes = 0;
        try (var producer = cluster.producer(Map.of("linger.ms", 0));
                var reader = new CatchUpConsumer(cluster, old)) {
            write(producer, warmUpSeconds, 0, DoubleStream.builder());
            for (int turn = 0; turn < turns; turn++) {
                write(producer, CatchUpConsumer.TURN_SECONDS, PAUSE_NANOS, alone);
                reader.beginTurn();
                write(producer, CatchUpConsumer.TURN_SECONDS, PAUSE_NANOS, beside);
                megabytes += reader.awaitMegabytes();
            }
        }
        double[] aloneMillis = alone.build().sorted().toArray();
        double[] besideMillis = beside.build().sorted().toArray();
        return Map.of(
                "write_p50_alone_ms", Timing.percentile(aloneMillis, 50),
                "write_p99_alone_ms", Timing.percentile(aloneMillis, 99),
                "write_p50_beside_reader_ms", Timing.percentile(besideMillis, 50),
                "write_p99_beside_reader_ms", Timing.percentile(besideMillis, 99),
                "old_read_mb_per_s", megabytes / (turns * CatchUpConsumer.TURN_SECONDS));
    }

    private String topic() {
        return "beside-" + old.topic();
    }

    private void write(
            KafkaProducer<byte[], byte[]> producer, int seconds, long pauseNanos, DoubleStream.Builder millis)
            throws Exception {
        long began = System.nanoTime();
        while (Timing.secondsSince(began) < seconds) {
            long sent = System.nanoTime();
            producer.send(new ProducerRecord<>(topic(), new byte[100])).get();
            millis.add(1000 * Timing.secondsSince(sent));
            LockSupport.parkNanos(pauseNanos);
        }
    }
}
