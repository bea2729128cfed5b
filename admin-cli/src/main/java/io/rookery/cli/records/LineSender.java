package io.rookery.cli.records;

import io.rookery.cli.client.ClientFailures;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/** Sends lines as records, many at a time, and accounts for each. */
final class LineSender {
    private record Failure(long line, Exception cause) {}

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final AtomicLong written = new AtomicLong();
    private final AtomicReference<Failure> firstFailure = new AtomicReference<>();

    LineSender(Producer<byte[], byte[]> producer, String topic) {
        this.producer = producer;
        this.topic = topic;
    }

    void sendAll(LineReader lines) {
        long number = 1;
        try {
            for (byte[] line = lines.next(); line != null && firstFailure.get() == null; line = lines.next()) {
                send(number, line);
                number++;
            }
        } catch (IOException | KafkaException e) {
            fail(number, e);
        }
        producer.flush();
        Failure failure = firstFailure.get();
        if (failure != null) {
            String action = "write line %d to '%s' (lines written: %d)".formatted(failure.line(), topic, written.get());
            throw ClientFailures.cannot(action, failure.cause());
        }
    }

    private void send(long number, byte[] line) {
        producer.send(new ProducerRecord<>(topic, line), (placed, failure) -> {
            if (failure == null) {
                written.incrementAndGet();
            } else {
                fail(number, failure);
            }
        });
    }

    private void fail(long line, Exception cause) {
        firstFailure.updateAndGet(known -> known == null || line < known.line() ? new Failure(line, cause) : known);
    }
}
