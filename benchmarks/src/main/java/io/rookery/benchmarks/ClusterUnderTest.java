package io.rookery.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The cluster under test. Its clients retry within milliseconds, so that a wait is the cluster's and not theirs. */
final class ClusterUnderTest implements AutoCloseable {
    private static final int CPU_WATCH_SECONDS = 5;
    private static final String CLIENT_PREFIX = "client.";
    private static final String SCALE = "scale";

    private final String bootstrap;
    private final Map<String, Object> common;
    private final Admin admin;

    /** A system property such as {@code client.security.protocol} is a setting for every client. */
    ClusterUnderTest(String bootstrap) {
        this.bootstrap = bootstrap;
        common = new HashMap<>(
                Map.of("bootstrap.servers", bootstrap, "retry.backoff.ms", 10, "retry.backoff.max.ms", 10));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith(CLIENT_PREFIX))
                .forEach(name -> common.put(name.substring(CLIENT_PREFIX.length()), System.getProperty(name)));
        admin = Admin.create(common);
    }

    String bootstrap() {
        return bootstrap;
    }

    /** What gives another JVM the same scale and client settings. */
    List<String> javaOptions() {
        return System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith(CLIENT_PREFIX) || name.equals(SCALE))
                .map(name -> "-D" + name + "=" + System.getProperty(name))
                .toList();
    }

    Admin admin() {
        return admin;
    }

    /** The system property {@code scale}, by which the workloads that measure growth multiply their size. */
    int scale() {
        return Integer.getInteger(SCALE, 1);
    }

    List<TopicPartitionInfo> describe(String topic) throws Exception {
        return requireNonNull(admin.describeTopics(List.of(topic))
                        .allTopicNames()
                        .get()
                        .get(topic))
                .partitions();
    }

    /** Returns the partitions, once each has a leader that serves. */
    List<TopicPartition> create(String topic, int count, List<Integer> replicas, Map<String, String> configs)
            throws Exception {
        var assignment = IntStream.range(0, count).boxed().collect(Collectors.toMap(index -> index, index -> replicas));
        return create(new NewTopic(topic, assignment).configs(configs), count);
    }

    /** The same, with three replicas wherever the cluster puts them. */
    List<TopicPartition> create(String topic, int count) throws Exception {
        return create(new NewTopic(topic, count, (short) 3), count);
    }

    private List<TopicPartition> create(NewTopic topic, int count) throws Exception {
        List<TopicPartition> partitions = IntStream.range(0, count)
                .mapToObj(index -> new TopicPartition(topic.name(), index))
                .toList();
        admin.createTopics(List.of(topic)).all().get();
        var ends =
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest()));
        Timing.waitUntil(
                topic.name() + " serves",
                () -> admin.listOffsets(ends)
                        .all()
                        .toCompletionStage()
                        .handle((found, failure) -> failure == null)
                        .toCompletableFuture()
                        .get());
        return partitions;
    }

    void configure(ConfigResource.Type type, String name, Map<String, String> configs) throws Exception {
        Collection<AlterConfigOp> changes = configs.entrySet().stream()
                .map(entry ->
                        new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(type, name), changes))
                .all()
                .get();
    }

    /** Returns when the reassignment is complete. */
    void reassign(List<TopicPartition> partitions, List<Integer> replicas) throws Exception {
        admin.alterPartitionReassignments(partitions.stream()
                        .collect(Collectors.toMap(
                                partition -> partition,
                                partition -> Optional.of(new NewPartitionReassignment(replicas)))))
                .all()
                .get();
        Timing.waitUntil(
                "the reassignment ends",
                () -> admin.listPartitionReassignments().reassignments().get().isEmpty());
    }

    /** Returns when all are acknowledged. */
    void write(int count, IntFunction<ProducerRecord<byte[], byte[]>> records) {
        try (var producer = producer(Map.of("batch.size", 262_144, "linger.ms", 10))) {
            write(producer, count, records);
        }
    }

    static void write(
            KafkaProducer<byte[], byte[]> producer, int count, IntFunction<ProducerRecord<byte[], byte[]>> records) {
        var failure = new AtomicReference<Exception>();
        for (int index = 0; index < count; index++) {
            producer.send(records.apply(index), (where, refusal) -> failure.compareAndSet(null, refusal));
        }
        producer.flush();
        if (failure.get() != null) {
            throw new IllegalStateException("A write failed", failure.get());
        }
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> settings) {
        return new KafkaProducer<>(with(settings), new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** SIGKILL. */
    void kill(int broker) {
        process(broker).destroyForcibly();
    }

    /** What all the live brokers have used so far. */
    double cpuSeconds() throws Exception {
        return admin.describeCluster().nodes().get().stream()
                .map(broker -> process(broker.id()).info().totalCpuDuration().orElseThrow())
                .mapToDouble(used -> used.toNanos() / 1e9)
                .sum();
    }

    /** The share of one core that they use in the next seconds. */
    double cpuPercent() throws Exception {
        double before = cpuSeconds();
        Thread.sleep(1000L * CPU_WATCH_SECONDS);
        return 100 * (cpuSeconds() - before) / CPU_WATCH_SECONDS;
    }

    private static ProcessHandle process(int broker) {
        String property = "broker." + broker + ".pid";
        long pid = requireNonNull(Long.getLong(property), "Give the broker's process id as -D" + property);
        return ProcessHandle.of(pid).orElseThrow();
    }

    KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> settings) {
        Map<String, Object> all = with(settings);
        all.put("enable.auto.commit", false);
        return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    KafkaShareConsumer<byte[], byte[]> shareConsumer(String group) {
        return new KafkaShareConsumer<>(
                with(Map.of("group.id", group)), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private Map<String, Object> with(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(common);
        all.putAll(settings);
        return all;
    }

    @Override
    public void close() {
        admin.close();
    }
}
