package io.rookery.it.console;

import static io.rookery.it.harness.Patience.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;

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
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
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

    KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.put("retry.backoff.ms", 10);
        settings.putAll(more);
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    @Override
    public void close() {
        consumers.forEach(consumer -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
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
