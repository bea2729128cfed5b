package io.rookery.cli.bench;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** One producer's share of the load. */
final class BenchProducer {
    /** Values are cut from this much noise at random places, so that compression gains nothing. */
    private static final int NOISE_BYTES = 1 << 20;

    private final Producer<byte[], byte[]> producer;
    private final List<TopicPartition> partitions;
    private final ValueHeader header;
    private final Latencies acknowledged;
    private final Consumer<Exception> onFailure;
    private volatile boolean running = true;

    BenchProducer(
            Producer<byte[], byte[]> producer,
            List<TopicPartition> partitions,
            ValueHeader header,
            Latencies acknowledged,
            Consumer<Exception> onFailure) {
        this.producer = producer;
        this.partitions = partitions;
        this.header = header;
        this.acknowledged = acknowledged;
        this.onFailure = onFailure;
    }

    /** Returns after {@link #stop}, once all that was sent is answered. Without a schedule, a record is due at once. */
    void write(int recordBytes, Optional<SendSchedule> schedule) {
        var random = ThreadLocalRandom.current();
        byte[] noise = new byte[NOISE_BYTES + recordBytes];
        random.nextBytes(noise);
        byte[] value = new byte[recordBytes];
        for (long number = 0; ; number++) {
            long dueNanos = schedule.isPresent() ? schedule.get().dueNanos(number) : System.nanoTime();
            if (!awaitTurn(dueNanos)) {
                producer.flush();
                return;
            }
            // The producer has copied the last value by now.
            System.arraycopy(noise, random.nextInt(NOISE_BYTES), value, 0, recordBytes);
            header.put(value, dueNanos);
            send(partitions.get((int) (number % partitions.size())), value, dueNanos);
        }
    }

    void stop() {
        running = false;
    }

    private boolean awaitTurn(long dueNanos) {
        for (long early; running && (early = dueNanos - System.nanoTime()) > 0; ) {
            LockSupport.parkNanos(Math.min(early, BenchRun.POLL.toNanos()));
        }
        return running;
    }

    private void send(TopicPartition to, byte[] value, long dueNanos) {
        producer.send(new ProducerRecord<>(to.topic(), to.partition(), null, value), (placed, failure) -> {
            if (failure == null) {
                acknowledged.record(dueNanos);
            } else {
                onFailure.accept(failure);
            }
        });
    }
}
