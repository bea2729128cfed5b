package io.rookery.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A transactional producer that aborts every third transaction, and a group that reads what it commits. */
public final class SteadyTransactions implements AutoCloseable {
    private static final int PARTITIONS = 3;
    private static final Duration POLL = Duration.ofMillis(50);

    private final String name;
    private final Producer<String, String> producer;
    private final Consumer<String, String> consumer;
    private final List<String> committed = new CopyOnWriteArrayList<>();
    private final Map<Integer, List<String>> read = new ConcurrentHashMap<>();
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Future<?> loop;
    private volatile boolean finishing;

    /** The name is that of the topic, the transactional id and the group. */
    public SteadyTransactions(String bootstrapServers, String name) {
        this.name = name;
        long patience = Patience.LIMIT.toMillis();
        this.producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers", bootstrapServers,
                        "transactional.id", name,
                        "transaction.timeout.ms", (int) patience * 2,
                        "max.block.ms", patience,
                        "reconnect.backoff.max.ms", 200),
                new StringSerializer(),
                new StringSerializer());
        this.consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        bootstrapServers,
                        "group.id",
                        name,
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest",
                        "enable.auto.commit",
                        false,
                        "reconnect.backoff.max.ms",
                        200),
                new StringDeserializer(),
                new StringDeserializer());
        this.loop = thread.submit(this::run);
    }

    /** Waits until the group has read transactions that begin from now on. */
    public void awaitProgress() throws Exception {
        int goal = committed.size() + 4;
        Patience.waitFor("the transactions of " + name).until(() -> loop.isDone() || hasRead(goal));
        if (loop.isDone()) {
            loop.get();
        }
    }

    /** The group has read each committed record once and in order, and no other. */
    public void finishAndVerify() throws Exception {
        finishing = true;
        loop.get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS);
        assertThat(read)
                .hasSize(PARTITIONS)
                .allSatisfy((partition, values) -> assertThat(values).isEqualTo(committed));
    }

    @Override
    public void close() {
        thread.shutdownNow();
        producer.close(Duration.ZERO);
    }

    private void run() {
        try {
            consumer.subscribe(List.of(name));
            producer.initTransactions();
            for (int round = 0; !finishing; round++) {
                transact(String.valueOf(round), round % 3 != 0);
                consume();
            }
            while (!hasRead(committed.size())) {
                consume();
            }
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private void transact(String value, boolean commit) {
        producer.beginTransaction();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            producer.send(new ProducerRecord<>(name, partition, null, value));
        }
        producer.flush();
        if (commit) {
            producer.commitTransaction();
            committed.add(value);
        } else {
            producer.abortTransaction();
        }
    }

    private void consume() {
        ConsumerRecords<String, String> records = consumer.poll(POLL);
        records.forEach(record -> read.computeIfAbsent(record.partition(), any -> new CopyOnWriteArrayList<>())
                .add(record.value()));
        if (!records.isEmpty()) {
            consumer.commitSync(Patience.LIMIT);
        }
    }

    private boolean hasRead(int count) {
        return read.size() == PARTITIONS && read.values().stream().allMatch(values -> values.size() >= count);
    }
}
