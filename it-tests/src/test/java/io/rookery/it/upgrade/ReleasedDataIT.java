package io.rookery.it.upgrade;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.embedded.LocalCluster;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.RawConnection;
import io.rookery.it.upgrade.DataSet.Entry;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.EndTxnRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a release has stored opens whole in this build. {@link DataSetWriter} made the data sets. */
class ReleasedDataIT {
    static final Path DATA_SETS = Path.of("src/test/resources/released");

    private static final Map<String, String> COMMITTED_ONLY = Map.of("isolation.level", "read_committed");
    private static final int END_TXN_VERSION = 5;

    private final int port = Ports.free(2 * DataSet.BROKERS);
    private final String servers = Ports.HOST + ":" + port;

    @TempDir
    Path data;

    private Admin admin;

    static List<Path> dataSets() throws IOException {
        try (Stream<Path> files = Files.list(DATA_SETS)) {
            return files.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("dataSets")
    void opensWholeAndTakesNewWrites(Path dataSet) throws Exception {
        unpack(dataSet);
        assertThat(segments("broker-1", DataSet.ORDERS.get(0))).isGreaterThan(2);
        assertThat(segments("broker-2", DataSet.PRICES)).isGreaterThan(2);

        try (var cluster = LocalCluster.start(data, DataSet.BROKERS, port, this::settings);
                var opened = Admin.create(DataSet.client(cluster.bootstrapServers(), Map.of()))) {
            admin = opened;
            assertTopicsAreWhole();
            assertSettingsAreWhole();
            assertSecurityIsWhole();
            assertRecordsAreWhole();
            assertGroupsAreWhole();
            assertTransactionsAreWhole();

            assertOpenTransactionsCanEnd();
            assertWritesFollowOn();
            assertGroupsCarryOn();
        }
        try (Stream<Path> files = Files.walk(data)) {
            assertThat(files)
                    .as("logs that were set aside")
                    .noneMatch(file -> file.toString().endsWith("-stray"));
        }
    }

    private void assertTopicsAreWhole() throws Exception {
        waitFor("full ISRs").ignoreExceptions().untilAsserted(() -> {
            assertThat(admin.listTopics().names().get()).isEqualTo(DataSet.ASSIGNMENTS.keySet());
            for (TopicDescription topic : admin.describeTopics(DataSet.ASSIGNMENTS.keySet())
                    .allTopicNames()
                    .get()
                    .values()) {
                Map<Integer, List<Integer>> replicas = new HashMap<>();
                for (TopicPartitionInfo partition : topic.partitions()) {
                    replicas.put(
                            partition.partition(),
                            partition.replicas().stream().map(Node::id).toList());
                    assertThat(partition.isr()).hasSameElementsAs(partition.replicas());
                }
                assertThat(replicas).isEqualTo(DataSet.ASSIGNMENTS.get(topic.name()));
            }
        });
    }

    private void assertSettingsAreWhole() throws Exception {
        for (String topic : DataSet.TOPIC_SETTINGS.keySet()) {
            assertThat(stored(new ConfigResource(ConfigResource.Type.TOPIC, topic), ConfigSource.DYNAMIC_TOPIC_CONFIG))
                    .isEqualTo(DataSet.TOPIC_SETTINGS.get(topic));
        }
        var broker = new ConfigResource(ConfigResource.Type.BROKER, "1");
        assertThat(stored(broker, ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG)).isEqualTo(DataSet.CLUSTER_SETTINGS);
    }

    private void assertSecurityIsWhole() throws Exception {
        assertThat(admin.describeAcls(AclBindingFilter.ANY).values().get()).containsExactly(DataSet.ACL);
        assertThat(admin.describeClientQuotas(ClientQuotaFilter.all())
                        .entities()
                        .get())
                .isEqualTo(Map.of(DataSet.QUOTA_ENTITY, DataSet.QUOTA));

        String logins = Ports.HOST + ":" + loginPort(1);
        Map<String, String> login = Map.of(
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "SCRAM-SHA-512",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=%s password=\"%s\";"
                        .formatted(DataSet.USER, DataSet.PASSWORD));
        assertThat(DataSet.read(logins, DataSet.ORDERS.get(0), login)).hasSize(DataSet.ORDER_COUNT);
        assertThatThrownBy(() -> DataSet.read(logins, DataSet.PRICES, login))
                .isInstanceOf(TopicAuthorizationException.class);
    }

    private void assertRecordsAreWhole() throws Exception {
        for (TopicPartition partition : DataSet.ORDERS) {
            List<Entry> orders = DataSet.orders(partition);
            assertThat(DataSet.read(servers, partition, Map.of())).isEqualTo(orders);
            Entry sought = orders.get(orders.size() / 2);
            var found = admin.listOffsets(Map.of(partition, OffsetSpec.forTimestamp(sought.timestamp())));
            assertThat(found.partitionResult(partition).get().offset()).isEqualTo(sought.offset());
        }
        assertThat(DataSet.read(servers, DataSet.PRICES, Map.of())).isEqualTo(DataSet.PRICES_COMPACTED);
    }

    private void assertGroupsAreWhole() throws Exception {
        for (String name : DataSet.GROUPS) {
            assertThat(offsets(name)).isEqualTo(DataSet.GROUP_OFFSETS);
            ConsumerGroupDescription group =
                    admin.describeConsumerGroups(List.of(name)).all().get().get(name);
            assertThat(group.type().name().toLowerCase(Locale.ROOT)).isEqualTo(name);
            assertThat(group.members()).singleElement().satisfies(member -> {
                assertThat(member.groupInstanceId()).contains(DataSet.INSTANCE_ID);
                assertThat(member.assignment().topicPartitions()).hasSameElementsAs(DataSet.ORDERS);
            });
        }
    }

    private void assertTransactionsAreWhole() throws Exception {
        assertThat(transaction(DataSet.COMMITTED).state()).isEqualTo(TransactionState.COMPLETE_COMMIT);
        assertThat(transaction(DataSet.ABORTED).state()).isEqualTo(TransactionState.COMPLETE_ABORT);
        for (Entry open : List.of(DataSet.OPEN_TO_COMMIT, DataSet.OPEN_TO_ABORT)) {
            assertThat(transaction(open).state()).isEqualTo(TransactionState.ONGOING);
            assertThat(transaction(open).topicPartitions()).contains(DataSet.PAYMENTS);
        }
        assertThat(DataSet.read(servers, DataSet.PAYMENTS, Map.of()))
                .containsExactly(DataSet.COMMITTED, DataSet.ABORTED, DataSet.OPEN_TO_COMMIT, DataSet.OPEN_TO_ABORT);
        assertThat(DataSet.read(servers, DataSet.PAYMENTS, COMMITTED_ONLY)).containsExactly(DataSet.COMMITTED);
        assertThat(offsets(DataSet.TRANSACTIONAL_GROUP))
                .isEqualTo(Map.of(DataSet.ORDERS.get(0), DataSet.COMMITTED.commit()));
    }

    private void assertOpenTransactionsCanEnd() throws Exception {
        // A stock producer cannot take up a transaction that another began, so this sends what that one would have.
        TransactionDescription open = transaction(DataSet.OPEN_TO_COMMIT);
        var commit =
                new EndTxnRequest(DataSet.OPEN_TO_COMMIT.key(), open.producerId(), (short) open.producerEpoch(), true);
        try (var coordinator = new RawConnection(port + open.coordinatorId() - 1)) {
            assertThat(coordinator.call(commit, END_TXN_VERSION).errorCode()).isEqualTo(ErrorCode.NONE);
        }
        admin.fenceProducers(List.of(DataSet.OPEN_TO_ABORT.key())).all().get();

        var end = Map.of(DataSet.PAYMENTS, OffsetSpec.latest());
        waitFor("both markers").untilAsserted(() -> {
            assertThat(admin.listOffsets(end)
                            .partitionResult(DataSet.PAYMENTS)
                            .get()
                            .offset())
                    .isEqualTo(DataSet.OPEN_TO_ABORT.offset() + 3);
            assertThat(offsets(DataSet.TRANSACTIONAL_GROUP))
                    .isEqualTo(Map.of(
                            DataSet.ORDERS.get(0), DataSet.COMMITTED.commit(),
                            DataSet.ORDERS.get(1), DataSet.OPEN_TO_COMMIT.commit()));
        });
    }

    private void assertWritesFollowOn() throws Exception {
        try (var producer = DataSet.producer(servers, Map.of())) {
            for (TopicPartition partition : DataSet.ORDERS) {
                assertThat(new Entry(DataSet.ORDER_COUNT, "new", "order").send(producer, partition))
                        .isEqualTo(DataSet.ORDER_COUNT);
            }
            int next = DataSet.PRICES_WRITTEN.size();
            assertThat(new Entry(next, "new", "price").send(producer, DataSet.PRICES))
                    .isEqualTo(next);
        }
        var payment = new Entry(DataSet.OPEN_TO_ABORT.offset() + 3, "new", "50");
        try (var producer = DataSet.producer(servers, Map.of("transactional.id", payment.key()))) {
            producer.initTransactions();
            producer.beginTransaction();
            payment.send(producer, DataSet.PAYMENTS);
            producer.commitTransaction();
        }
        assertThat(transaction(payment).producerId())
                .as("a producer id that was never handed out")
                .isGreaterThan(transaction(DataSet.OPEN_TO_ABORT).producerId());
        waitFor("the commit")
                .untilAsserted(() -> assertThat(DataSet.read(servers, DataSet.PAYMENTS, COMMITTED_ONLY))
                        .containsExactly(DataSet.COMMITTED, DataSet.OPEN_TO_COMMIT, payment));
    }

    private void assertGroupsCarryOn() {
        for (String group : DataSet.GROUPS) {
            Map<TopicPartition, List<Long>> read = new HashMap<>();
            try (var member = DataSet.member(servers, group)) {
                member.subscribe(List.of("orders"));
                waitFor("the new orders").pollInSameThread().until(() -> {
                    var records = member.poll(Duration.ofMillis(50));
                    for (TopicPartition partition : records.partitions()) {
                        List<Long> offsets = read.computeIfAbsent(partition, first -> new ArrayList<>());
                        records.records(partition).forEach(record -> offsets.add(record.offset()));
                    }
                    return DataSet.ORDERS.stream()
                            .map(partition -> read.getOrDefault(partition, List.of()))
                            .allMatch(offsets -> offsets.contains((long) DataSet.ORDER_COUNT));
                });
                member.commitSync();
            }
            DataSet.GROUP_OFFSETS.forEach(
                    (partition, committed) -> assertThat(read.get(partition)).startsWith(committed.offset()));
        }
    }

    private Map<String, String> settings(int id) {
        Map<String, String> settings = new HashMap<>(DataSet.BROKER_SETTINGS);
        settings.put(
                "listeners",
                "PLAINTEXT://%1$s:%2$d,SASL_PLAINTEXT://%1$s:%3$d".formatted(Ports.HOST, port + id - 1, loginPort(id)));
        settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
        return settings;
    }

    private int loginPort(int id) {
        return port + DataSet.BROKERS + id - 1;
    }

    private Map<String, String> stored(ConfigResource resource, ConfigSource source) throws Exception {
        return admin.describeConfigs(List.of(resource)).all().get().get(resource).entries().stream()
                .filter(entry -> entry.source() == source)
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    private Map<TopicPartition, OffsetAndMetadata> offsets(String group) throws Exception {
        return admin.listConsumerGroupOffsets(group)
                .partitionsToOffsetAndMetadata()
                .get();
    }

    private TransactionDescription transaction(Entry entry) throws Exception {
        return admin.describeTransactions(List.of(entry.key()))
                .description(entry.key())
                .get();
    }

    private long segments(String broker, TopicPartition partition) throws IOException {
        try (Stream<Path> files = Files.list(data.resolve(broker).resolve(partition.toString()))) {
            return files.filter(file -> file.toString().endsWith(".log")).count();
        }
    }

    private void unpack(Path archive) throws IOException {
        try (var zip = new ZipInputStream(Files.newInputStream(archive))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = data.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }
}
