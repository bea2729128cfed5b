package io.rookery.cli.records;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.FullDisk;
import io.rookery.cli.console.CommandException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

/** Sends lines as records, many at a time, and accounts for each. */
final class LineSender {
    /** A record's time limit runs while it queues, so a long queue would make a slow cluster look like a dead one. */
    private static final int MOST_BYTES_IN_FLIGHT = 2 << 20;

    private record Failure(long line, Exception cause) {}

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final LineFormat format;
    private final Supplier<List<FullDisk>> fullDisks;
    private final Semaphore room = new Semaphore(MOST_BYTES_IN_FLIGHT);
    private final AtomicLong written = new AtomicLong();
    private final AtomicReference<Failure> firstFailure = new AtomicReference<>();

    LineSender(Producer<byte[], byte[]> producer, String topic, LineFormat format, Supplier<List<FullDisk>> fullDisks) {
        this.producer = producer;
        this.topic = topic;
        this.format = format;
        this.fullDisks = fullDisks;
    }

    void sendAll(LineReader lines) {
        long number = 1;
        try {
            for (byte[] line = lines.next(); line != null && firstFailure.get() == null; line = lines.next()) {
                Optional<ProducerRecord<byte[], byte[]>> record = format.record(topic, line);
                if (record.isPresent()) {
                    send(number, record.get(), Math.min(line.length + 1, MOST_BYTES_IN_FLIGHT));
                }
                number++;
            }
        } catch (IOException | KafkaException | CommandException e) {
            fail(number, e);
        }
        producer.flush();
        Failure failure = firstFailure.get();
        if (failure != null) {
            String action = "write line %d to '%s' (lines written: %d)".formatted(failure.line(), topic, written.get());
            throw explain(action, failure.cause());
        }
    }

    /** The client retries a full disk's refusals, and in the end tells only that time has run out. */
    private CommandException explain(String action, Exception cause) {
        List<FullDisk> full = cause instanceof RetriableException
                ? fullDisks.get().stream()
                        .filter(disk -> disk.holdsReplicaOf(topic))
                        .toList()
                : List.of();
        return full.isEmpty()
                ? ClientFailures.cannot(action, cause)
                : new CommandException("Cannot " + action + ": " + FullDisk.describe(full), cause);
    }

    private void send(long number, ProducerRecord<byte[], byte[]> record, int bytes) {
        if (record.partition() != null) {
            // The producer would wait for the partition to appear.
            AdminConnection.requirePartition(
                    topic, record.partition(), producer.partitionsFor(topic).size());
        }
        room.acquireUninterruptibly(bytes);
        producer.send(record, (placed, failure) -> {
            if (failure == null) {
                written.incrementAndGet();
            } else {
                fail(number, failure);
            }
            room.release(bytes);
        });
    }

    private void fail(long line, Exception cause) {
        firstFailure.updateAndGet(known -> known == null || line < known.line() ? new Failure(line, cause) : known);
    }
}
