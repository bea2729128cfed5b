package io.rookery.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import io.rookery.benchmarks.cluster.ProcessCluster;
import io.rookery.benchmarks.cluster.Timing;
import io.rookery.benchmarks.cluster.Workspace;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
    private final Workspace workspace;
    private final ProcessCluster processes;
    private final Scale scale;
    private final Admin admin;

    ClusterUnderTest(Workspace workspace, ProcessCluster processes, Scale scale) {
        this.workspace = workspace;
        this.processes = processes;
        this.scale = scale;
        admin = Admin.create(with(Map.of("default.api.timeout.ms", 180_000, "request.timeout.ms", 180_000)));
    }

    Workspace workspace() {
        return workspace;
    }

    ProcessCluster processes() {
        return processes;
    }

    Scale scale() {
        return scale;
    }

    Admin admin() {
        return admin;
    }

    /** A KRaft cluster names any broker as its controller, so there the quorum is asked. */
    int controller() throws Exception {
        return processes.kind().isKraft()
                ? admin.describeMetadataQuorum().quorumInfo().get().leaderId()
                : admin.describeCluster().controller().get().id();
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
        return create(topic, count, Map.of());
    }

    List<TopicPartition> create(String topic, int count, Map<String, String> configs) throws Exception {
        return create(new NewTopic(topic, count, (short) 3).configs(configs), count);
    }

    void delete(String topic) throws Exception {
        admin.deleteTopics(List.of(topic)).all().get();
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
        try (var producer = producer(Map.of("batch.size", 262_144, "linger.ms", 10, "send.buffer.bytes", -1))) {
            write(producer, count, records);
        }
    }

    static void write(
            KafkaProducer<byte[], byte[]> producer, int count, IntFunction<ProducerRecord<byte[], byte[]>> records) {
        var acknowledgements = new Acknowledgements();
        for (int index = 0; index < count; index++) {
            producer.send(records.apply(index), acknowledgements);
        }
        producer.flush();
        acknowledgements.requireNoFailure();
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> settings) {
        return new KafkaProducer<>(with(settings), new ByteArraySerializer(), new ByteArraySerializer());
    }

    KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> settings) {
        Map<String, Object> all = with(settings);
        all.put("enable.auto.commit", false);
        return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    KafkaShareConsumer<byte[], byte[]> shareConsumer(Map<String, Object> settings) {
        return new KafkaShareConsumer<>(with(settings), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private Map<String, Object> with(Map<String, Object> settings) {
        Map<String, Object> all = new HashMap<>(
                Map.of("bootstrap.servers", processes.bootstrap(), "retry.backoff.ms", 10, "retry.backoff.max.ms", 10));
        all.putAll(settings);
        return all;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        processes.close();
    }
}
