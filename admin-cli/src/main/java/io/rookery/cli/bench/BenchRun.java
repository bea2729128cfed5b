package io.rookery.cli.bench;

import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.CommandException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** One run: its clients, their threads, and the clock that ends it. */
final class BenchRun implements AutoCloseable {
    /** How long a thread waits before it looks whether the run has ended. */
    static final Duration POLL = Duration.ofMillis(100);

    private static final int QUIET_POLLS_BEFORE_GIVING_UP = 100;

    private final ClusterOptions cluster;
    private final LoadOptions load;
    private final List<TopicPartition> partitions;
    private final ValueHeader header =
            new ValueHeader(ThreadLocalRandom.current().nextLong());
    private final Latencies acknowledged = new Latencies();
    private final Latencies delivered = new Latencies();
    private final CompletableFuture<Void> failed = new CompletableFuture<>();
    private final List<Runnable> cleanUps = new ArrayList<>();

    BenchRun(ClusterOptions cluster, LoadOptions load, List<TopicPartition> partitions) {
        this.cluster = cluster;
        this.load = load;
        this.partitions = partitions;
    }

    BenchResult drive(Consumer<String> progress, CompletableFuture<Void> interrupted) {
        try {
            if (!load.writeOnly) {
                startReader();
            }
            List<BenchProducer> writers = IntStream.range(0, load.producers)
                    .mapToObj(index -> newWriter())
                    .toList();
            long startNanos = System.nanoTime();
            CompletableFuture<?> written = startWriters(writers, startNanos);
            double seconds = watch(startNanos, progress, CompletableFuture.anyOf(interrupted, failed));
            long inTime = acknowledged.measured().getTotalCount();
            writers.forEach(BenchProducer::stop);
            awaitStragglers(written);
            return new BenchResult(
                    load,
                    seconds,
                    inTime,
                    acknowledged.measured(),
                    delivered.measured(),
                    load.writeOnly ? 0 : Math.max(0, acknowledged.count() - delivered.count()));
        } catch (KafkaException | CompletionException failure) {
            throw ClientFailures.cannot("run the load on '" + partitions.get(0).topic() + "'", failure);
        }
    }

    @Override
    public void close() {
        cleanUps.forEach(Runnable::run);
    }

    private void startReader() {
        Map<String, Object> properties = cluster.clientProperties(
                Map.of(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 5000, ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1));
        properties.remove(ConsumerConfig.GROUP_ID_CONFIG);
        var consumer = cluster.create(
                () -> new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        var reader = new BenchConsumer(consumer, partitions, header, delivered);
        cleanUps.add(reader::stop);
        inBackground(() -> {
            try (consumer) {
                reader.read();
            }
        });
    }

    private BenchProducer newWriter() {
        Map<String, Object> properties = cluster.clientProperties(load.producerDefaults());
        properties.put(ProducerConfig.ACKS_CONFIG, load.acks());
        var producer = cluster.create(
                () -> new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer()));
        var writer = new BenchProducer(producer, partitions, header, acknowledged, failed::completeExceptionally);
        cleanUps.add(() -> {
            writer.stop();
            producer.close(Duration.ZERO);
        });
        producer.partitionsFor(partitions.get(0).topic());
        return writer;
    }

    private CompletableFuture<?> startWriters(List<BenchProducer> writers, long startNanos) {
        return CompletableFuture.allOf(IntStream.range(0, writers.size())
                .mapToObj(index -> inBackground(() -> writers.get(index)
                        .write(
                                load.recordBytes,
                                load.rate.map(rate -> new SendSchedule(startNanos, rate, index, writers.size())))))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Collects the figures each second until the end, and returns for how many seconds they counted. */
    private double watch(long startNanos, Consumer<String> progress, CompletableFuture<?> ended) {
        int total = load.warmUpSeconds + load.seconds;
        for (int second = 1; second <= total && !ended.isDone(); second++) {
            long leftNanos = startNanos + TimeUnit.SECONDS.toNanos(second) - System.nanoTime();
            ended.copy()
                    .completeOnTimeout(null, leftNanos, TimeUnit.NANOSECONDS)
                    .join();
            boolean warmUp = second <= load.warmUpSeconds;
            Histogram interval = acknowledged.collect(warmUp);
            delivered.collect(warmUp);
            progress.accept(String.format(
                    Locale.ROOT,
                    "%d of %d s%s: %,d records/s, %s/s, p99 %.2f ms",
                    second,
                    total,
                    warmUp ? ", warming up" : "",
                    interval.getTotalCount(),
                    new ByteSize(interval.getTotalCount() * load.recordBytes),
                    interval.getValueAtPercentile(99) / 1e6));
        }
        failed.getNow(null);
        double seconds = (System.nanoTime() - startNanos) / 1e9 - load.warmUpSeconds;
        if (seconds <= 0) {
            throw new CommandException("The run was ended during its warm-up, so there are no figures.");
        }
        return seconds;
    }

    // The slowest records are those still under way at the end, so leaving them out would flatter the cluster.
    private void awaitStragglers(CompletableFuture<?> written) {
        CompletableFuture.anyOf(written, failed).join();
        acknowledged.collect(false);
        int quietPolls = 0;
        while (!load.writeOnly
                && delivered.count() < acknowledged.count()
                && quietPolls < QUIET_POLLS_BEFORE_GIVING_UP) {
            LockSupport.parkNanos(POLL.toNanos());
            failed.getNow(null);
            quietPolls = delivered.collect(false).getTotalCount() == 0 ? quietPolls + 1 : 0;
        }
        failed.getNow(null);
    }

    private CompletableFuture<Void> inBackground(Runnable task) {
        return CompletableFuture.runAsync(task, work -> new Thread(work, "rookery-bench").start())
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        failed.completeExceptionally(failure);
                    }
                });
    }
}
