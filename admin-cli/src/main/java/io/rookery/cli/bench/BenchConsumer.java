package io.rookery.cli.bench;

import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Reads a run's records back as they come. */
final class BenchConsumer {
    private final Consumer<byte[], byte[]> consumer;
    private final ValueHeader header;
    private final Latencies delivered;
    private volatile boolean running = true;

    /** Returns once the consumer stands at the partitions' ends. */
    BenchConsumer(
            Consumer<byte[], byte[]> consumer,
            List<TopicPartition> partitions,
            ValueHeader header,
            Latencies delivered) {
        this.consumer = consumer;
        this.header = header;
        this.delivered = delivered;
        consumer.assign(partitions);
        consumer.seekToEnd(partitions);
        partitions.forEach(consumer::position);
    }

    /** Returns after {@link #stop}. */
    void read() {
        while (running) {
            consumer.poll(BenchRun.POLL)
                    .forEach(record -> header.dueNanos(record.value()).ifPresent(delivered::record));
        }
    }

    void stop() {
        running = false;
    }
}
