package io.rookery.benchmarks.workload;

import java.io.Closeable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.kafka.common.TopicPartition;

/** Clients that each repeat a step on a thread of their own. Closing it reports any step that failed. */
final class ClientThreads implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> members = new ArrayList<>();
    private volatile boolean running = true;

    interface Step {
        void run() throws Exception;
    }

    void add(Closeable client, Step step) {
        members.add(threads.submit(() -> {
            try (client) {
                while (running) {
                    step.run();
                }
            }
            return null;
        }));
    }

    /** Adds a consumer that reads the partitions from their start. Returns its count of records. */
    LongSupplier addReader(ClusterUnderTest cluster, List<TopicPartition> partitions) {
        var consumer = cluster.consumer(
                Map.of("auto.offset.reset", "earliest", "max.poll.records", 5000, "receive.buffer.bytes", -1));
        consumer.assign(partitions);
        var read = new AtomicLong();
        add(consumer, () -> read.addAndGet(consumer.poll(Duration.ofMillis(100)).count()));
        return read::get;
    }

    @Override
    public void close() throws ExecutionException {
        running = false;
        threads.shutdown();
        try {
            for (Future<?> member : members) {
                member.get();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
