package io.rookery.it.console;

import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.Ports;
import io.rookery.network.tls.TestAuthority;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Brokers in this JVM that serve the console, and an operator's clients. Each user's password is NAME-secret. */
final class ConsoleCluster implements AutoCloseable {
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";

    final Admin admin;
    final KafkaProducer<byte[], byte[]> producer;
    private final EmbeddedBrokers embedded;
    private final List<BrokerServer> brokers = new ArrayList<>();
    private final List<KafkaConsumer<byte[], byte[]>> consumers = new ArrayList<>();
    private final List<KafkaShareConsumer<byte[], byte[]>> workers = new ArrayList<>();
    private final Map<String, Object> client;
    private final boolean secured;

    /** The modes are those of the brokers' consoles. A secured cluster has the super user admin, and ann. */
    ConsoleCluster(Path folder, boolean secured, String... modes) throws IOException {
        this.secured = secured;
        Files.createDirectories(folder);
        embedded = new EmbeddedBrokers(folder);
        String login = secured ? login(folder) : "";
        String listener = secured ? "SASL_SSL" : "PLAINTEXT";
        int firstPort = Ports.free(modes.length);
        for (int index = 0; index < modes.length; index++) {
            brokers.add(embedded.start(
                    index + 1,
                    """
                    listeners=%s://127.0.0.1:%d
                    rookery.http.listener=127.0.0.1:%d
                    rookery.http.console=%s
                    offsets.topic.num.partitions=1
                    transaction.state.log.num.partitions=1
                    rookery.progress.topic.num.partitions=1
                    rookery.trace.topic.num.partitions=1
                    rookery.trace.interval.ms=1000
                    group.share.min.heartbeat.interval.ms=100
                    group.share.heartbeat.interval.ms=300
                    group.share.assignment.interval.ms=0
                    group.initial.rebalance.delay.ms=0
                    """.formatted(listener, firstPort + index, firstPort + index - Ports.HTTP_BELOW, modes[index])
                            + (secured ? security(folder) : "")));
        }
        client = EmbeddedBrokers.client(brokers.get(0), listener, login);
        admin = Admin.create(client);
        producer = producer(Map.of("linger.ms", 0));
        waitFor("all brokers").until(() -> admin.describeCluster().nodes().get().size() == modes.length);
    }

    BrokerServer broker(int id) {
        return brokers.get(id - 1);
    }

    /** The user counts only on a secured cluster. */
    String address(int broker, String user) {
        return (secured ? "https://%1$s:%1$s-secret@".formatted(user) : "http://")
                + broker(broker).httpAddress().orElseThrow() + "/";
    }

    /** Each list has the replicas of a partition. */
    void create(String topic, List<List<Integer>> replicas) throws Exception {
        Map<Integer, List<Integer>> assignment = new HashMap<>();
        replicas.forEach(each -> assignment.put(assignment.size(), each));
        admin.createTopics(List.of(new NewTopic(topic, assignment))).all().get();
    }

    void write(String topic, int partition, String key, String value) throws Exception {
        producer.send(new ProducerRecord<>(topic, partition, key.getBytes(UTF_8), value.getBytes(UTF_8)))
                .get();
    }

    void commit(String group, String topic, int partition, long offset) {
        var offsets = Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(offset));
        waitFor("a commit")
                .pollInSameThread()
                .ignoreExceptions()
                .untilAsserted(() ->
                        admin.alterConsumerGroupOffsets(group, offsets).all().get());
    }

    /** As {@code rookery group seek} does. */
    void reset(String group, String topic, int partition, long offset) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.put("client.id", ClientIdentity.SEEK_CLIENT_ID);
        EmbeddedBrokers.ask(
                settings,
                tool -> tool.alterConsumerGroupOffsets(
                                group, Map.of(new TopicPartition(topic, partition), new OffsetAndMetadata(offset)))
                        .all());
    }

    /** Reads a partition to its end as the client GROUP-1, and commits that. */
    void consume(String group, String topic, int partition) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.putAll(Map.of(
                "group.id",
                group,
                "client.id",
                group + "-1",
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false,
                "fetch.max.wait.ms",
                10));
        var id = new TopicPartition(topic, partition);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(id));
            waitFor("the end").pollInSameThread().until(() -> {
                consumer.poll(Duration.ofMillis(20));
                return consumer.position(id) > 0 && consumer.currentLag(id).orElse(1) == 0;
            });
            consumer.commitSync();
        }
    }

    /** A member that holds its partitions, and commits nothing. */
    void join(String group, String protocol, String clientId, String topic) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.putAll(Map.of(
                "group.id", group, "group.protocol", protocol, "client.id", clientId, "enable.auto.commit", false));
        var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        consumers.add(consumer);
        consumer.subscribe(List.of(topic));
        waitFor("an assignment").pollInSameThread().until(() -> {
            consumer.poll(Duration.ofMillis(20));
            return !consumer.assignment().isEmpty();
        });
    }

    /** Each pair is NAME=VALUE. */
    void configure(ConfigResource.Type type, String name, String... pairs) throws Exception {
        List<AlterConfigOp> changes = Stream.of(pairs)
                .map(pair -> pair.split("=", 2))
                .map(pair -> new AlterConfigOp(new ConfigEntry(pair[0], pair[1]), AlterConfigOp.OpType.SET))
                .toList();
        admin.incrementalAlterConfigs(Map.of(new ConfigResource(type, name), changes))
                .all()
                .get();
    }

    /** A queue that starts at the oldest record, with its dead letters in a new topic, dlq.TOPIC. */
    void createQueue(String queue, String topic) throws Exception {
        var dead = new NewTopic("dlq." + topic, Map.of(0, List.of(1)))
                .configs(Map.of("errors.deadletterqueue.group.enable", "true"));
        admin.createTopics(List.of(dead)).all().get();
        configure(
                ConfigResource.Type.GROUP,
                queue,
                "share.auto.offset.reset=earliest",
                "errors.deadletterqueue.topic.name=dlq." + topic,
                "errors.deadletterqueue.copy.record.enable=true");
    }

    /** A worker that stays a member until it is closed. */
    KafkaShareConsumer<byte[], byte[]> hire(String queue, String clientId, String topic, int batch) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.putAll(Map.of(
                "group.id",
                queue,
                "client.id",
                clientId,
                "share.acknowledgement.mode",
                "explicit",
                "share.acquire.mode",
                "record_limit",
                "max.poll.records",
                batch,
                "fetch.max.wait.ms",
                50));
        var worker = new KafkaShareConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        workers.add(worker);
        worker.subscribe(List.of(topic));
        return worker;
    }

    /** Until it has had at least so many deliveries. */
    static void work(
            KafkaShareConsumer<byte[], byte[]> worker,
            int deliveries,
            Function<ConsumerRecord<byte[], byte[]>, AcknowledgeType> outcome) {
        var done = new AtomicInteger();
        waitFor("deliveries")
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    for (var record : worker.poll(Duration.ofMillis(20))) {
                        worker.acknowledge(record, outcome.apply(record));
                        done.incrementAndGet();
                    }
                    worker.commitSync();
                    return done.get() >= deliveries;
                });
    }

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.put("retry.backoff.ms", 10);
        settings.putAll(more);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public void close() {
        consumers.forEach(consumer -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
        workers.forEach(worker -> worker.close(Duration.ZERO));
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        embedded.close();
    }

    private static String login(Path folder) throws IOException {
        var authority = new TestAuthority("root");
        TestAuthority.Issued issued = authority.issue("CN=broker");
        Files.writeString(folder.resolve("broker.pem"), issued.keyPem() + issued.chainPem());
        return """
                ssl.truststore.type=PEM
                ssl.truststore.location=%s
                sasl.mechanism=PLAIN
                sasl.jaas.config=%s username="admin" password="admin-secret";
                """.formatted(Files.writeString(folder.resolve("trust.pem"), authority.pem()), PLAIN);
    }

    private static String security(Path folder) {
        return """
                security.inter.broker.protocol=SASL_SSL
                ssl.keystore.type=PEM
                ssl.keystore.location=%s
                ssl.truststore.type=PEM
                ssl.truststore.location=%s
                sasl.enabled.mechanisms=PLAIN
                sasl.mechanism.inter.broker.protocol=PLAIN
                listener.name.sasl_ssl.plain.sasl.jaas.config=%s username="broker" password="broker-secret" \
                user_broker="broker-secret" user_admin="admin-secret" user_ann="ann-secret";
                authorizer.class.name=kafka.security.authorizer.AclAuthorizer
                super.users=User:broker;User:admin
                """.formatted(folder.resolve("broker.pem"), folder.resolve("trust.pem"), PLAIN);
    }
}
