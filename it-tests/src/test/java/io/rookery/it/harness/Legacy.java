package io.rookery.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One of everything that a cluster stores, which one kind of broker leaves and the other must find. */
public final class Legacy implements AutoCloseable {
    public static final int STOPPED_BROKER = 3;

    private static final int KEYS = 10;
    private static final int UPDATES = 3000;
    private static final String PASSWORD = "an old secret";

    private final ProcessCluster cluster;
    private final Admin admin;
    private final String prefix;
    private final String loginAddress;
    private final TopicPartition table;
    private final TopicPartition ledger;
    private final TopicPartition moving;
    private final ClientQuotaEntity user;
    private final Producer<String, String> transactions;
    private Uuid tableId;

    /** The prefix is that of every name. The address is that of a SCRAM listener. */
    public Legacy(ProcessCluster cluster, String prefix, String loginAddress) {
        this.cluster = cluster;
        this.admin = cluster.admin();
        this.prefix = prefix;
        this.loginAddress = loginAddress;
        this.table = new TopicPartition(prefix + "-table", 0);
        this.ledger = new TopicPartition(prefix + "-ledger", 0);
        this.moving = new TopicPartition(prefix + "-moving", 0);
        this.user = new ClientQuotaEntity(Map.of(ClientQuotaEntity.USER, prefix));
        this.transactions = producer(Map.of("transactional.id", prefix + "-open", "transaction.timeout.ms", 600_000));
    }

    public void build() throws Exception {
        Stream.of(table.topic(), ledger.topic(), prefix + "-doomed").forEach(cluster::createTopic);
        set(
                new ConfigResource(ConfigResource.Type.TOPIC, table.topic()),
                Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0.01"));
        tableId = tableId();
        fill(table);
        transactions.initTransactions();
        send("aborted");
        transactions.abortTransaction();
        send("committed");
        transactions.commitTransaction();
        send("open");
        retry(() -> admin.alterConsumerGroupOffsets(
                        prefix + "-readers", Map.of(table, new OffsetAndMetadata(7, "note")))
                .all());
        admitUser();
        beginMove();
        cluster.waitFor("compaction").until(() -> read(table, Map.of()).size() < UPDATES);
    }

    /** With a broker stopped, the deletion cannot end. */
    public void beginDeletion() {
        cluster.waitFor("the deletion to begin").until(() -> {
            admin.deleteTopics(List.of(prefix + "-doomed"));
            return !admin.listTopics().names().get().contains(prefix + "-doomed");
        });
        assertThat(doomedLog()).exists();
    }

    public void verify() throws Exception {
        cluster.waitFor("the topics").until(() -> cluster.isInSync(table.topic()) && cluster.isInSync(ledger.topic()));
        assertThat(tableId()).isEqualTo(tableId);
        var topic = new ConfigResource(ConfigResource.Type.TOPIC, table.topic());
        assertThat(retry(() -> admin.describeConfigs(List.of(topic)).all())
                        .get(topic)
                        .get("cleanup.policy")
                        .value())
                .isEqualTo("compact");
        assertThat(retry(() ->
                        admin.listConsumerGroupOffsets(prefix + "-readers").partitionsToOffsetAndMetadata()))
                .isEqualTo(Map.of(table, new OffsetAndMetadata(7, "note")));

        // As the user, whose password and ACL are all that let it in.
        assertThat(read(table, login())).hasSizeLessThan(UPDATES).endsWith(value(UPDATES - 2), value(UPDATES - 1));
        assertThatThrownBy(() -> read(ledger, login())).isInstanceOf(TopicAuthorizationException.class);
        assertThat(retry(() ->
                        admin.describeClientQuotas(ClientQuotaFilter.all()).entities()))
                .containsEntry(user, Map.of("consumer_byte_rate", 5e7));

        cluster.waitFor("the committed record").until(() -> read(ledger, Map.of()), List.of("committed")::equals);
        transactions
                .send(new ProducerRecord<>(ledger.topic(), 0, null, "still open"))
                .get();
        transactions.commitTransaction();
        cluster.waitFor("the open transaction")
                .until(() -> read(ledger, Map.of()), List.of("committed", "open", "still open")::equals);

        cluster.waitFor("the deletion to end").until(() -> !Files.exists(doomedLog()));
        endMove();
    }

    @Override
    public void close() {
        transactions.close(Duration.ZERO);
    }

    private void admitUser() {
        var credential = new UserScramCredentialUpsertion(
                prefix, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), PASSWORD);
        retry(() -> admin.alterUserScramCredentials(List.of(credential)).all());
        var grant = new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, prefix + "-t", PatternType.PREFIXED),
                new AccessControlEntry("User:" + prefix, "*", AclOperation.READ, AclPermissionType.ALLOW));
        retry(() -> admin.createAcls(List.of(grant)).all());
        var quota = new ClientQuotaAlteration(user, List.of(new ClientQuotaAlteration.Op("consumer_byte_rate", 5e7)));
        retry(() -> admin.alterClientQuotas(List.of(quota)).all());
    }

    private Map<String, Object> login() {
        return Map.of(
                "bootstrap.servers",
                loginAddress,
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "SCRAM-SHA-256",
                "sasl.jaas.config",
                "%s required username=\"%s\" password=\"%s\";"
                        .formatted(ScramLoginModule.class.getName(), prefix, PASSWORD));
    }

    /** A throttle of one byte a second holds it half done. */
    private void beginMove() throws Exception {
        retry(() -> admin.createTopics(List.of(new NewTopic(moving.topic(), Map.of(0, List.of(1, STOPPED_BROKER)))
                        .configs(Map.of("min.insync.replicas", "1"))))
                .all());
        fill(moving);
        // Kafka does not act on this setting when it is given at creation.
        set(
                new ConfigResource(ConfigResource.Type.TOPIC, moving.topic()),
                Map.of("follower.replication.throttled.replicas", "0:2"));
        throttle("1");
        retry(() -> admin.alterPartitionReassignments(
                        Map.of(moving, Optional.of(new NewPartitionReassignment(List.of(1, 2)))))
                .all());
    }

    private void endMove() {
        assertThat(retry(() -> admin.listPartitionReassignments().reassignments()))
                .containsOnlyKeys(moving);
        throttle("1000000000");
        cluster.waitFor("the move to end")
                .until(
                        () -> cluster.partitions(moving.topic()).get(0).replicas().stream()
                                .map(Node::id)
                                .toList(),
                        List.of(1, 2)::equals);
        assertThat(read(moving, Map.of())).hasSize(UPDATES);
    }

    private void throttle(String rate) {
        var broker = new ConfigResource(ConfigResource.Type.BROKER, "2");
        set(broker, Map.of("follower.replication.throttled.rate", rate));
        cluster.waitFor("the throttle")
                .until(() -> admin.describeConfigs(List.of(broker)).all().get().get(broker).entries().stream()
                        .anyMatch(entry -> entry.name().equals("follower.replication.throttled.rate")
                                && (entry.isSensitive() || rate.equals(entry.value()))));
    }

    private void set(ConfigResource resource, Map<String, String> values) {
        List<AlterConfigOp> changes = values.entrySet().stream()
                .map(entry ->
                        new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        retry(() -> admin.incrementalAlterConfigs(Map.of(resource, changes)).all());
    }

    private Uuid tableId() {
        return retry(() -> admin.describeTopics(List.of(table.topic())).allTopicNames())
                .get(table.topic())
                .topicId();
    }

    private Path doomedLog() {
        return cluster.logDirectory(STOPPED_BROKER).resolve(prefix + "-doomed-0");
    }

    private void send(String value) throws Exception {
        transactions.beginTransaction();
        transactions.send(new ProducerRecord<>(ledger.topic(), 0, null, value)).get();
    }

    private void fill(TopicPartition partition) {
        try (Producer<String, String> producer = producer(Map.of())) {
            IntStream.range(0, UPDATES)
                    .forEach(index -> producer.send(
                            new ProducerRecord<>(partition.topic(), 0, "key-" + index % KEYS, value(index))));
        }
    }

    private static String value(int index) {
        return "%0100d".formatted(index);
    }

    private Producer<String, String> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(more);
        settings.put("bootstrap.servers", cluster.bootstrapServers());
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private List<String> read(TopicPartition partition, Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(Map.of(
                "bootstrap.servers",
                cluster.bootstrapServers(),
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "fetch.max.wait.ms",
                50));
        settings.putAll(more);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(partition));
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            List<String> values = new ArrayList<>();
            Patience.waitFor("the records of " + partition).pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return consumer.position(partition) >= end;
            });
            return values;
        }
    }

    private <T> T retry(Supplier<KafkaFuture<T>> call) {
        return cluster.waitFor("an answer")
                .until(() -> Optional.ofNullable(call.get().get()), answered -> true)
                .orElse(null);
    }
}
