package io.rookery.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.MockProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

class BenchProducerTest {
    private final Latencies acknowledged = new Latencies();
    private BenchProducer writer;

    @Test
    void aRecordThatIsSentLateCountsFromWhenItWasDue() {
        long anHourAgo = System.nanoTime() - TimeUnit.HOURS.toNanos(1);
        var producer = new MockProducer<>(true, null, new ByteArraySerializer(), new ByteArraySerializer()) {
            @Override
            public synchronized Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
                writer.stop();
                return super.send(record, callback);
            }
        };
        writer = new BenchProducer(
                producer, List.of(new TopicPartition("t", 0)), new ValueHeader(1), acknowledged, failure -> {});

        writer.write(100, Optional.of(new SendSchedule(anHourAgo, 1, 0, 1)));

        assertThat(acknowledged.collect(false).getMaxValue()).isGreaterThanOrEqualTo(TimeUnit.HOURS.toNanos(1));
    }

    @Test
    void producersTakeTurns() {
        var second = new SendSchedule(0, 1000, 1, 4);

        assertThat(List.of(second.dueNanos(0), second.dueNanos(1))).containsExactly(1_000_000L, 5_000_000L);
    }
}
