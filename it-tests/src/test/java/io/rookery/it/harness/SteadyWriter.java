package io.rookery.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** An idempotent acks=all client that writes numbered records to every partition until it is told to finish. */
public final class SteadyWriter implements AutoCloseable {
    /** A record as the broker placed it. */
    public record Entry(long offset, String value) {}

    private static final String PADDING = ".".repeat(100);

    private final String topic;
    private final Producer<String, String> producer;
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final List<Queue<Entry>> acknowledged;
    private final Queue<Exception> failures = new ConcurrentLinkedQueue<>();
    private final LongAccumulator longestWaitNanos = new LongAccumulator(Math::max, 0);
    private final AtomicInteger rounds = new AtomicInteger();

    public SteadyWriter(String bootstrapServers, String topic, int partitions) {
        this(bootstrapServers, topic, partitions, UnaryOperator.identity());
    }

    public SteadyWriter(
            String bootstrapServers, String topic, int partitions, UnaryOperator<Map<String, Object>> adjusted) {
        this.topic = topic;
        this.acknowledged = Stream.<Queue<Entry>>generate(ConcurrentLinkedQueue::new)
                .limit(partitions)
                .toList();
        this.producer = new KafkaProducer<>(
                adjusted.apply(Map.of(
                        ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                        bootstrapServers,
                        ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG,
                        true,
                        ProducerConfig.ACKS_CONFIG,
                        "all",
                        ProducerConfig.LINGER_MS_CONFIG,
                        0,
                        ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                        3000,
                        ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                        Integer.MAX_VALUE,
                        ProducerConfig.MAX_BLOCK_MS_CONFIG,
                        Patience.LIMIT.toMillis(),
                        ProducerConfig.RECONNECT_BACKOFF_MAX_MS_CONFIG,
                        200)),
                new StringSerializer(),
                new StringSerializer());
        ticker.scheduleWithFixedDelay(this::writeRound, 0, 2, TimeUnit.MILLISECONDS);
    }

    /** Waits until every partition has acknowledged records that are sent from now on. */
    public void awaitProgress() {
        int goal = rounds.get() + 200;
        Patience.waitFor("acknowledgements").until(() -> !failures.isEmpty() || hasAcknowledged(goal));
        assertThat(failures).isEmpty();
    }

    /** The longest that a record has waited for its acknowledgement since the last call. */
    public Duration takeLongestWait() {
        return Duration.ofNanos(longestWaitNanos.getThenReset());
    }

    /** Stops writing, and returns each partition's records in the order sent, once all are acknowledged. */
    public List<List<Entry>> finish() {
        ticker.shutdown();
        Patience.waitFor("the last acknowledgements")
                .until(() -> !failures.isEmpty() || (ticker.isTerminated() && hasAcknowledged(rounds.get())));
        assertThat(failures).isEmpty();
        return acknowledged.stream()
                .map(entries -> entries.stream()
                        .sorted(Comparator.comparing(Entry::value))
                        .toList())
                .toList();
    }

    @Override
    public void close() {
        ticker.shutdownNow();
        producer.close(Duration.ZERO);
    }

    private boolean hasAcknowledged(int count) {
        return acknowledged.stream().allMatch(entries -> entries.size() >= count);
    }

    private void writeRound() {
        String value = "%09d%s".formatted(rounds.getAndIncrement(), PADDING);
        try {
            IntStream.range(0, acknowledged.size()).forEach(partition -> write(partition, value));
        } catch (RuntimeException e) {
            failures.add(e);
        }
    }

    private void write(int partition, String value) {
        long sent = System.nanoTime();
        producer.send(new ProducerRecord<>(topic, partition, null, value), (placed, failure) -> {
            if (failure == null) {
                longestWaitNanos.accumulate(System.nanoTime() - sent);
                acknowledged.get(partition).add(new Entry(placed.offset(), value));
            } else {
                failures.add(failure);
            }
        });
    }
}
