package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Timing;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** A consumer that notes how long after its time each record reaches it. A record's value begins with that time. */
final class Lateness implements AutoCloseable {
    private final ClientThreads threads = new ClientThreads();
    private final LongStream.Builder lateMicros = LongStream.builder();
    private final long fromMicros;
    private long count;

    /** It starts at the partitions' ends. Records whose time is before this one are warm-up. */
    Lateness(ClusterUnderTest cluster, List<TopicPartition> partitions, long fromMicros) {
        this.fromMicros = fromMicros;
        var consumer = cluster.consumer(Map.of(
                "max.poll.records",
                10_000,
                "receive.buffer.bytes",
                -1,
                "reconnect.backoff.max.ms",
                100,
                "enable.metrics.push",
                false));
        consumer.assign(partitions);
        partitions.forEach(consumer::position);
        threads.add(consumer, () -> note(consumer.poll(Duration.ofMillis(100))));
    }

    /** By the wall clock, which brokers on this machine share. */
    static long nowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    static byte[] value(long atMicros, int bytes) {
        return ByteBuffer.allocate(bytes).putLong(atMicros).array();
    }

    synchronized long count() {
        return count;
    }

    /** Waits for this many records, warm-up included. Fails if one came early, or more have come. */
    double[] sortedMillis(long records) throws Exception {
        Timing.waitUntil(records + " records have come", () -> count() >= records);
        synchronized (this) {
            double[] millis = lateMicros
                    .build()
                    .sorted()
                    .mapToDouble(micros -> micros / 1000.0)
                    .toArray();
            if (millis[0] < 0 || count > records) {
                throw new IllegalStateException(
                        "%d of %d records came, the first %.1f ms after its time".formatted(count, records, millis[0]));
            }
            return millis;
        }
    }

    @Override
    public void close() throws ExecutionException {
        threads.close();
    }

    private synchronized void note(Iterable<ConsumerRecord<byte[], byte[]>> records) {
        long now = nowMicros();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            long atMicros = ByteBuffer.wrap(record.value()).getLong();
            count++;
            if (atMicros >= fromMicros) {
                lateMicros.add(now - atMicros);
            }
        }
    }
}
