package io.rookery.it.upgrade;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Ports;
import io.rookery.it.upgrade.DataSet.Entry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Has a release write the {@link DataSet}, and packs its files. docs/operate/upgrading.md says how to run it. */
@EnabledIfSystemProperty(named = "rookery.release", matches = ".+")
class DataSetWriter {
    private final Path release = Path.of(System.getProperty("rookery.release"));
    private final int zooKeeperPort = Ports.free(1 + DataSet.BROKERS);
    private final String servers = Ports.HOST + ":" + (zooKeeperPort + 1);

    @TempDir
    Path folder;

    @Test
    void write() throws Exception {
        try (var children = new Children(folder);
                var admin = Admin.create(DataSet.client(servers, Map.of()))) {
            Child zooKeeper = startZooKeeper(children);
            List<Child> brokers = new ArrayList<>();
            for (int id = 1; id <= DataSet.BROKERS; id++) {
                brokers.add(startBroker(children, id));
            }
            waitFor("the brokers")
                    .ignoreExceptions()
                    .until(() -> admin.describeCluster().nodes().get().size() == DataSet.BROKERS);
            writeZnodes(admin);
            writeRecords();
            writeGroups();
            writeTransactions();
            brokers.forEach(Child::stop);
            zooKeeper.stop();
        }
        pack(folder.resolve("data"), ReleasedDataIT.DATA_SETS.resolve(release.getFileName() + ".zip"));
    }

    private Child startZooKeeper(Children children) throws IOException {
        Files.writeString(folder.resolve("zookeeper.properties"), """
                dataDir=data/zookeeper
                clientPortAddress=%s
                clientPort=%d
                preAllocSize=16
                """.formatted(Ports.HOST, zooKeeperPort));
        Child zooKeeper = startInTheFuture(children, "zookeeper", "zookeeper.properties");
        waitFor("ZooKeeper").until(() -> !Ports.isFree(zooKeeperPort));
        return zooKeeper;
    }

    /** The folders have the names that a local cluster gives them. */
    private Child startBroker(Children children, int id) throws IOException {
        var settings = new StringBuilder("""
                broker.id=%1$d
                listeners=PLAINTEXT://%2$s:%3$d
                zookeeper.connect=%2$s:%4$d
                log.dirs=data/broker-%1$d
                offsets.topic.num.partitions=2
                offsets.topic.replication.factor=2
                transaction.state.log.num.partitions=2
                transaction.state.log.replication.factor=2
                transaction.state.log.min.isr=1
                log.cleaner.backoff.ms=100
                log.segment.delete.delay.ms=0
                rookery.failover.silence.ms=30000
                """.formatted(id, Ports.HOST, zooKeeperPort + id, zooKeeperPort));
        DataSet.BROKER_SETTINGS.forEach((name, value) -> settings.append(name + "=" + value + "\n"));
        Path file = Files.writeString(folder.resolve("broker-" + id + ".properties"), settings);
        return startInTheFuture(children, "broker", file.toString());
    }

    /**
     * With a clock that is a century ahead, so that nothing has expired when a test reads the data. No setting could
     * do that, since a transaction's time-out is 25 days at most.
     */
    private Child startInTheFuture(Children children, String verb, String file) throws IOException {
        // The program itself would not pass SIGTERM on, so only its library is used.
        String library = children.start("faketime", "faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD")
                .result()
                .strip();
        return children.start(
                verb,
                "env",
                "LD_PRELOAD=" + library,
                "FAKETIME=+36500d",
                "FAKETIME_DONT_FAKE_MONOTONIC=1",
                "FAKETIME_FORCE_MONOTONIC_FIX=0",
                release.resolve("bin/rookery").toString(),
                verb,
                file);
    }

    private static void writeZnodes(Admin admin) throws Exception {
        admin.createTopics(DataSet.ASSIGNMENTS.keySet().stream()
                        .map(topic -> new NewTopic(topic, DataSet.ASSIGNMENTS.get(topic))
                                .configs(DataSet.TOPIC_SETTINGS.get(topic)))
                        .toList())
                .all()
                .get();
        List<AlterConfigOp> settings = DataSet.CLUSTER_SETTINGS.entrySet().stream()
                .map(setting -> new ConfigEntry(setting.getKey(), setting.getValue()))
                .map(setting -> new AlterConfigOp(setting, AlterConfigOp.OpType.SET))
                .toList();
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.BROKER, ""), settings))
                .all()
                .get();
        admin.createAcls(List.of(DataSet.ACL)).all().get();
        var scram = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
        admin.alterUserScramCredentials(
                        List.of(new UserScramCredentialUpsertion(DataSet.USER, scram, DataSet.PASSWORD)))
                .all()
                .get();
        List<ClientQuotaAlteration.Op> quota = DataSet.QUOTA.entrySet().stream()
                .map(limit -> new ClientQuotaAlteration.Op(limit.getKey(), limit.getValue()))
                .toList();
        admin.alterClientQuotas(List.of(new ClientQuotaAlteration(DataSet.QUOTA_ENTITY, quota)))
                .all()
                .get();
    }

    private void writeRecords() throws Exception {
        for (int first = 0; first < DataSet.ORDER_COUNT; first += DataSet.ORDERS_PER_CODEC) {
            String codec = DataSet.CODECS.get(first / DataSet.ORDERS_PER_CODEC);
            for (TopicPartition partition : DataSet.ORDERS) {
                send(partition, DataSet.orders(partition).subList(first, first + DataSet.ORDERS_PER_CODEC), codec);
            }
        }
        send(DataSet.PRICES, DataSet.PRICES_WRITTEN, "none");
        waitFor("compaction")
                .until(() -> DataSet.read(servers, DataSet.PRICES, Map.of()), DataSet.PRICES_COMPACTED::equals);
    }

    private void send(TopicPartition partition, List<Entry> entries, String codec) throws Exception {
        try (var producer = DataSet.producer(servers, Map.of("compression.type", codec))) {
            for (Entry entry : entries) {
                assertThat(entry.send(producer, partition)).isEqualTo(entry.offset());
            }
        }
    }

    private void writeGroups() {
        for (String group : DataSet.GROUPS) {
            try (var member = DataSet.member(servers, group)) {
                member.subscribe(List.of("orders"));
                waitFor("the assignment").pollInSameThread().until(() -> {
                    member.poll(Duration.ofMillis(50));
                    return member.assignment().containsAll(DataSet.ORDERS);
                });
                member.commitSync(DataSet.GROUP_OFFSETS);
            }
        }
    }

    private void writeTransactions() throws Exception {
        try (var producer = begin(DataSet.COMMITTED, DataSet.ORDERS.get(0))) {
            producer.commitTransaction();
        }
        try (var producer = begin(DataSet.ABORTED, DataSet.ORDERS.get(0))) {
            producer.abortTransaction();
        }
        // A close without a time-out leaves the transaction open.
        begin(DataSet.OPEN_TO_COMMIT, DataSet.ORDERS.get(1)).close(Duration.ZERO);
        begin(DataSet.OPEN_TO_ABORT, DataSet.ORDERS.get(0)).close(Duration.ZERO);
    }

    private KafkaProducer<String, String> begin(Entry entry, TopicPartition consumed) throws Exception {
        try (var admin = Admin.create(DataSet.client(servers, Map.of()))) {
            // A transaction's marker is written after its end is acknowledged.
            var end = Map.of(DataSet.PAYMENTS, OffsetSpec.latest());
            waitFor("the marker")
                    .until(() -> admin.listOffsets(end)
                                    .partitionResult(DataSet.PAYMENTS)
                                    .get()
                                    .offset()
                            == entry.offset());
        }
        var producer =
                DataSet.producer(servers, Map.of("transactional.id", entry.key(), "transaction.timeout.ms", "900000"));
        producer.initTransactions();
        producer.beginTransaction();
        assertThat(entry.send(producer, DataSet.PAYMENTS)).isEqualTo(entry.offset());
        try (var copier = DataSet.consumer(servers, Map.of("group.id", DataSet.TRANSACTIONAL_GROUP))) {
            producer.sendOffsetsToTransaction(Map.of(consumed, entry.commit()), copier.groupMetadata());
        }
        return producer;
    }

    /** It replaces no data set: what a release has written stays as it is. */
    private static void pack(Path data, Path archive) throws IOException {
        try (var zip = new ZipOutputStream(Files.newOutputStream(archive, StandardOpenOption.CREATE_NEW));
                Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                zip.putNextEntry(new ZipEntry(data.relativize(file).toString()));
                Files.copy(file, zip);
            }
        }
    }
}
