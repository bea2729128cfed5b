package io.rookery.it;

import static io.rookery.it.harness.EmbeddedBrokers.ask;
import static io.rookery.it.harness.EmbeddedBrokers.client;
import static io.rookery.it.harness.EmbeddedBrokers.countBrokers;
import static io.rookery.it.harness.Patience.waitFor;
import static io.rookery.network.tls.TestAuthority.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.Http;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.network.tls.TestAuthority;
import io.rookery.protocol.Endpoint;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka's admin client gives a running broker listeners with TLS and logins, and takes them away. */
class StoredListenersIT {
    private static final String MODULES = "org.apache.kafka.common.security.";
    private static final String USERS = MODULES + "plain.PlainLoginModule required user_ann=\"ann-secret\";";
    private static final String FILE = """
            listeners=PLAINTEXT://127.0.0.1:0
            password.encoder.secret=encoder-secret
            """;

    private final TestAuthority authority = new TestAuthority("root");

    @TempDir
    private Path folder;

    @Test
    void aNewListenerHasItsOwnCertificateAndLoginsAlsoAfterARestart() throws Exception {
        try (var brokers = new EmbeddedBrokers(folder)) {
            BrokerServer broker = brokers.start(1, FILE);
            Map<String, Object> operator = client(broker, "PLAINTEXT", "");
            var strength = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
            ask(
                    operator,
                    admin -> admin.alterUserScramCredentials(
                                    List.of(new UserScramCredentialUpsertion("bob", strength, "bob-secret")))
                            .all());

            alter(operator, 1, stores("sasl_ssl") + """
                    listeners=PLAINTEXT://127.0.0.1:0,SASL_SSL://127.0.0.1:0
                    listener.name.sasl_ssl.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256
                    listener.name.sasl_ssl.plain.sasl.jaas.config=""" + USERS);
            awaitListeners(broker, "PLAINTEXT", "SASL_SSL");
            assertLogins(broker);
            assertThatThrownBy(() -> alter(operator, 1, "listener.name.sasl_ssl.sasl.enabled.mechanisms=PLAIN"))
                    .hasMessageContaining("only the stores can change");

            broker.close();
            BrokerServer restarted = brokers.start(1, FILE);
            assertLogins(restarted);
            int port = EmbeddedBrokers.endpoint(restarted, "SASL_SSL").address().port();
            alter(client(restarted, "PLAINTEXT", ""), 1, "listeners");
            waitFor("the port").until(() -> Ports.isFree(port));
        }
    }

    @Test
    void aGeneralKeyReachesAListenerThatIsOpen() throws Exception {
        try (var brokers = new EmbeddedBrokers(folder)) {
            BrokerServer broker =
                    brokers.start(1, FILE + stores("ssl") + "listeners=PLAINTEXT://127.0.0.1:0,SSL://127.0.0.1:0");
            Map<String, Object> stranger = client(broker, "SSL", trust());
            Path keys = authority.issue("CN=ann").writeKeyStore(folder.resolve("ann.jks"), "JKS");
            Map<String, Object> holder = client(
                    broker,
                    "SSL",
                    trust() + "ssl.keystore.location=%s\nssl.keystore.password=%s".formatted(keys, PASSWORD));
            assertThat(countBrokers(stranger)).isEqualTo(1);

            alter(client(broker, "PLAINTEXT", ""), 1, "ssl.client.auth=required");

            waitFor("the refusal")
                    .untilAsserted(() -> assertThatThrownBy(() -> countBrokers(stranger))
                            .hasCauseInstanceOf(AuthenticationException.class));
            assertThat(countBrokers(holder)).isEqualTo(1);
        }
    }

    @Test
    void theStatusPageClosesWithTheLastOpenListener() throws Exception {
        String file = FILE + """
                listeners=SASL_PLAINTEXT://127.0.0.1:0,PLAINTEXT://127.0.0.1:0
                inter.broker.listener.name=SASL_PLAINTEXT
                rookery.http.listener=127.0.0.1:0
                sasl.enabled.mechanisms=PLAIN
                sasl.mechanism.inter.broker.protocol=PLAIN
                listener.name.sasl_plaintext.plain.sasl.jaas.config=""" + USERS.replace(";", " username=\"ann\" password=\"ann-secret\";");
        try (var brokers = new EmbeddedBrokers(folder)) {
            BrokerServer broker = brokers.start(1, file);
            Map<String, Object> operator = client(broker, "SASL_PLAINTEXT", plain("ann-secret"));
            assertThat(statusOfMetrics(broker)).isEqualTo(200);
            assertThatThrownBy(() -> alter(operator, 1, "sasl.enabled.mechanisms=SCRAM-SHA-256"))
                    .hasMessageContaining("cannot use PLAIN between brokers");
            assertThatThrownBy(() -> alter(operator, 1, "sasl.mechanism.inter.broker.protocol=SCRAM-SHA-256"))
                    .hasMessageContaining("with a restart");

            alter(operator, 1, "listeners=SASL_PLAINTEXT://127.0.0.1:0");

            waitFor("the page to close").until(() -> statusOfMetrics(broker) == 403);
            broker.close();
            assertThat(statusOfMetrics(brokers.start(1, file))).isEqualTo(403);
        }
    }

    @Test
    void kafkasControllerPassesANewListenerOnAndKafkaOpensItToo() throws Exception {
        try (var cluster = new ProcessCluster(folder, Duration.ofSeconds(18))) {
            cluster.configure(id -> "password.encoder.secret=encoder-secret\n");
            cluster.zooKeeper().start();
            cluster.startKafka(1);
            cluster.waitFor("Kafka").until(() -> cluster.controller() == 1);
            cluster.start(2);
            cluster.waitFor("Rookery").until(() -> cluster.liveBrokers().contains(2));
            String address = Ports.HOST + ":" + Ports.free(1);
            Map<String, Object> ann = Map.of(
                    "bootstrap.servers",
                    address,
                    "security.protocol",
                    "SASL_PLAINTEXT",
                    "sasl.mechanism",
                    "PLAIN",
                    "sasl.jaas.config",
                    MODULES + "plain.PlainLoginModule required username=ann password=\"ann-secret\";");

            alter(Map.of("bootstrap.servers", cluster.address(2)), 2, """
                    listeners=PLAINTEXT://%s,SASL_PLAINTEXT://%s
                    listener.name.sasl_plaintext.sasl.enabled.mechanisms=plain
                    listener.name.sasl_plaintext.plain.sasl.jaas.config=%s
                    """.formatted(
                            cluster.address(2), address, USERS));
            cluster.waitFor("the listener on Rookery").until(() -> countBrokers(ann) == 1);

            cluster.stop(2);
            cluster.startKafka(2);
            cluster.waitFor("the listener on Kafka").until(() -> countBrokers(ann) == 1);
        }
    }

    private void assertLogins(BrokerServer broker) throws Exception {
        String scram = "sasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config=" + MODULES
                + "scram.ScramLoginModule required username=bob password=\"bob-secret\";";
        for (String login : List.of(plain("ann-secret"), scram)) {
            Map<String, Object> user = client(broker, "SASL_SSL", trust() + login);
            waitFor("the listener in the metadata").until(() -> countBrokers(user) == 1);
        }
        Map<String, Object> guesser = client(broker, "SASL_SSL", trust() + plain("wrong"));
        assertThatThrownBy(() -> countBrokers(guesser)).hasCauseInstanceOf(SaslAuthenticationException.class);
    }

    private String stores(String listener) throws Exception {
        return """
                listener.name.%1$s.ssl.keystore.location=%2$s
                listener.name.%1$s.ssl.keystore.password=%4$s
                listener.name.%1$s.ssl.truststore.location=%3$s
                listener.name.%1$s.ssl.truststore.password=%4$s
                """.formatted(
                        listener,
                        authority.issue("CN=broker").writeKeyStore(folder.resolve("keys.jks"), "JKS"),
                        authority.writeTrustStore(folder.resolve("trust.jks"), "JKS"),
                        PASSWORD);
    }

    private String trust() throws Exception {
        return "ssl.truststore.type=PEM\nssl.truststore.location=%s\n"
                .formatted(Files.writeString(folder.resolve("trust.pem"), authority.pem()));
    }

    private static String plain(String password) {
        return "sasl.mechanism=PLAIN\nsasl.jaas.config=%splain.PlainLoginModule required username=ann password=\"%s\";"
                .formatted(MODULES, password);
    }

    private static int statusOfMetrics(BrokerServer broker) throws Exception {
        return Http.get(broker.httpAddress().orElseThrow().port(), "/metrics").statusCode();
    }

    private static void awaitListeners(BrokerServer broker, String... names) {
        waitFor("the listeners")
                .untilAsserted(() ->
                        assertThat(broker.endpoints()).map(Endpoint::listener).containsExactly(names));
    }

    /** A line is key=value, or a key to delete. */
    private static void alter(Map<String, Object> client, int broker, String lines) {
        List<AlterConfigOp> edits = lines.lines()
                .map(line -> line.split("=", 2))
                .map(parts -> parts.length == 2
                        ? new AlterConfigOp(new ConfigEntry(parts[0], parts[1]), OpType.SET)
                        : new AlterConfigOp(new ConfigEntry(parts[0], null), OpType.DELETE))
                .toList();
        var resource = new ConfigResource(ConfigResource.Type.BROKER, String.valueOf(broker));
        ask(
                client,
                admin -> admin.incrementalAlterConfigs(Map.of(resource, edits)).all());
    }
}
