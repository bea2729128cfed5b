package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.PluginJar;
import io.rookery.it.harness.Ports;
import io.rookery.network.tls.TestAuthority;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A broker's process with plug-ins from a jar, and one without. */
class PluginsIT {
    private static final int RECORDS = 200;

    @TempDir
    Path folder;

    private final int port = Ports.free(2);
    private final Map<String, Object> plain = Map.of("bootstrap.servers", Ports.HOST + ":" + port);
    private Children children;
    private EmbeddedZooKeeper zooKeeper;

    @BeforeEach
    void startZooKeeper() {
        children = new Children(folder);
        zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
    }

    @AfterEach
    void stop() {
        children.close();
        zooKeeper.close();
    }

    @Test
    void aBrokerWithoutPluginsLoadsNoClassOfKafkas() throws Exception {
        Path loaded = folder.resolve("classes.log");
        children.useJavaOptions("-Xlog:class+load:file=" + loaded);
        Child broker = start(settings(""));
        try (var producer = producer(plain)) {
            producer.send(new ProducerRecord<>("orders", "a")).get();
        }
        broker.stop();

        assertThat(Files.readAllLines(loaded))
                .anyMatch(line -> line.contains(" io.rookery.plugins.PluginModule "))
                .noneMatch(line -> line.contains(" org.apache.kafka.")
                        || line.contains(" io.rookery.plugins.host.PluginClassLoader "));
    }

    @Test
    void pluginsFromAJarDecideAndOneThatBlocksHoldsUpOnlyItsOwnConnection() throws Exception {
        var authority = new TestAuthority("root");
        authority.issue("CN=ann").writeKeyStore(folder.resolve("keys.jks"), "JKS");
        authority.writeTrustStore(folder.resolve("trust.jks"), "JKS");
        Path gate = folder.resolve("gate");
        String file = settings("""
                listeners=PLAINTEXT://127.0.0.1:%d,SSL://127.0.0.1:%d
                rookery.event.loops=1
                rookery.plugin.dir=plugins
                ssl.keystore.location=keys.jks
                ssl.keystore.password=${vault:tls:store}
                ssl.truststore.location=trust.jks
                ssl.client.auth=required
                config.providers=vault
                config.providers.vault.class=com.example.CompanyPlugins$Vault
                config.providers.vault.param.store=%s
                principal.builder.class=com.example.CompanyPlugins$Certified
                authorizer.class.name=com.example.CompanyPlugins$Gate
                company.gate=%s
                """.formatted(port, port + 1, TestAuthority.PASSWORD, gate));
        assertThat(children.rookery("broker", file).complaint())
                .contains(
                        "CompanyPlugins$Vault",
                        "Put its jar in " + folder.toRealPath().resolve("plugins"));
        PluginJar.packInto(folder.resolve("plugins"));
        assertThat(children.rookery("takeover", "check", "--json", file).result())
                .contains("CompanyPlugins$Gate loads", "passes it to the plug-ins");
        Child broker = start(file);
        Map<String, Object> employee = Map.of(
                "bootstrap.servers",
                Ports.HOST + ":" + (port + 1),
                "security.protocol",
                "SSL",
                "ssl.endpoint.identification.algorithm",
                "",
                "ssl.keystore.location",
                folder.resolve("keys.jks").toString(),
                "ssl.keystore.password",
                TestAuthority.PASSWORD,
                "ssl.truststore.location",
                folder.resolve("trust.jks").toString());
        try (var admin = Admin.create(employee)) {
            admin.createTopics(Stream.of("slow", "staff")
                            .map(name -> new NewTopic(name, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
        }

        try (var held = producer(plain);
                var staff = producer(employee);
                var stranger = producer(plain)) {
            held.send(new ProducerRecord<>("slow", "0")).get();
            Files.createFile(gate);
            List<Future<RecordMetadata>> writes = IntStream.range(1, RECORDS)
                    .mapToObj(index -> held.send(new ProducerRecord<>("slow", "" + index)))
                    .toList();
            broker.awaitOutput("waiting at the gate");

            assertThat(staff.send(new ProducerRecord<>("staff", "a")).get().offset())
                    .isZero();
            assertThatThrownBy(() ->
                            stranger.send(new ProducerRecord<>("staff", "b")).get())
                    .hasCauseInstanceOf(TopicAuthorizationException.class);
            assertThat(writes).noneMatch(Future::isDone);
            Files.delete(gate);
        }

        assertThat(read("slow"))
                .isEqualTo(IntStream.range(0, RECORDS).mapToObj(String::valueOf).toList());
        broker.stop();
        assertThat(broker.output()).contains("the gate is closed");
        assertThat(broker.errors()).doesNotContain(TestAuthority.PASSWORD, "Ignoring", " ERROR ");
    }

    private String settings(String more) throws IOException {
        String common = "broker.id=1\nlog.dirs=%s\nzookeeper.connect=%s\nlisteners=PLAINTEXT://127.0.0.1:%d\n"
                .formatted(folder.resolve("data"), zooKeeper.connectString(), port);
        return Files.writeString(folder.resolve("server.properties"), common + more)
                .toString();
    }

    private Child start(String file) throws IOException {
        Child broker = children.rookery("broker", file);
        waitFor("the broker").until(() -> !broker.isAlive() || broker.errors().contains("serves at"));
        assertThat(broker.isAlive()).as(broker::errors).isTrue();
        return broker;
    }

    /** Each record is a request of its own, and nothing but the broker keeps their order. */
    private static KafkaProducer<String, String> producer(Map<String, Object> client) {
        Map<String, Object> settings = new HashMap<>(client);
        settings.putAll(
                Map.of("batch.size", 1, "enable.idempotence", false, "max.in.flight.requests.per.connection", 50));
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    private List<String> read(String topic) {
        List<String> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(plain, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            consumer.seekToBeginning(List.of());
            waitFor("the records").until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
                return values.size() >= RECORDS;
            });
        }
        return values;
    }
}
