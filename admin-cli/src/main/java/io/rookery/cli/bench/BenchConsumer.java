package io.rookery.cli.bench;

import java.util.List;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/** Reads a run's records back as they come. */
final class BenchConsumer {
    private final Consumer<byte[], byte[]> consumer;
    private final ValueHeader stamp;
    private final Latencies delivered;
    private volatile boolean running = true;

    /** Returns once the consumer stands at the partitions' ends. */
    BenchConsumer(
            Consumer<byte[], byte[]> consumer,
            List<TopicPartition> partitions,
            ValueHeader stamp,
            Latencies delivered) {
        this.consumer = consumer;
        this.stamp = stamp;
        this.delivered = delivered;
        consumer.assign(partitions);
        consumer.seekToEnd(partitions);
        partitions.forEach(consumer::position);
    }

    /** Returns after {@link #stop}. */
    void read() {
        while (running) {
            consumer.poll(BenchRun.POLL)
                    .forEach(record -> stamp.dueNanos(record.value()).ifPresent(delivered::record));
        }
    }

    void stop() {
        running = false;
    }
}
