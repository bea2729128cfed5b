package io.rookery.it;

import static io.rookery.it.harness.EmbeddedBrokers.ask;
import static io.rookery.it.harness.EmbeddedBrokers.client;
import static io.rookery.it.harness.EmbeddedBrokers.countBrokers;
import static io.rookery.it.harness.Patience.waitFor;
import static io.rookery.network.tls.TestAuthority.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.Patience;
import io.rookery.network.sasl.Scram;
import io.rookery.network.tls.TestAuthority;
import io.rookery.protocol.Address;
import io.rookery.protocol.ClientCertificates;
import io.rookery.registry.Registry;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.configs.UserStore;
import io.rookery.security.login.StoredCredentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialAlteration;
import org.apache.kafka.clients.admin.UserScramCredentialDeletion;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.DuplicateResourceException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.ResourceNotFoundException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.UnacceptableCredentialException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Kafka's clients against two brokers that replicate over SASL_SSL, and take commands over TLS with certificates. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SecuredListenersIT {
    private static final String MODULES = "org.apache.kafka.common.security.";
    private static final ScramCredentialInfo STRENGTH = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);

    private final TestAuthority authority = new TestAuthority("root");
    private Path folder;
    private EmbeddedBrokers brokers;
    private BrokerServer first;
    private BrokerServer second;
    private Map<String, Object> operator;

    @BeforeAll
    void start(@TempDir Path temporary) throws IOException {
        folder = temporary;
        brokers = new EmbeddedBrokers(folder);
        TestAuthority.Issued own = authority.issue("CN=broker");
        Files.writeString(folder.resolve("inside.pem"), own.encryptedKeyPem() + own.chainPem());
        Files.writeString(folder.resolve("trust.pem"), authority.pem());
        String settings = """
                listeners=INSIDE://127.0.0.1:0,CONTROL://127.0.0.1:0,SSL://127.0.0.1:0,SASL_PLAINTEXT://127.0.0.1:0
                listener.security.protocol.map=INSIDE:SASL_SSL,CONTROL:SSL,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT
                inter.broker.listener.name=INSIDE
                control.plane.listener.name=CONTROL
                ssl.keystore.location=%2$s
                ssl.keystore.password=%1$s
                ssl.truststore.type=PKCS12
                ssl.truststore.location=%3$s
                ssl.truststore.password=%1$s
                ssl.client.auth=required
                rookery.ssl.reload.interval.ms=20
                password.encoder.secret=encoder-secret
                listener.name.ssl.ssl.keystore.type=PKCS12
                listener.name.ssl.ssl.keystore.location=%4$s
                listener.name.ssl.ssl.principal.mapping.rules=RULE:^CN=(.*),OU=staff$/$1/
                listener.name.inside.ssl.keystore.type=PEM
                listener.name.inside.ssl.keystore.location=%5$s
                sasl.enabled.mechanisms=SCRAM-SHA-256,SCRAM-SHA-512
                sasl.mechanism.inter.broker.protocol=SCRAM-SHA-512
                listener.name.inside.scram-sha-512.sasl.jaas.config=%6$sscram.ScramLoginModule required username="broker" password="broker-secret";
                listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN
                listener.name.sasl_plaintext.plain.sasl.jaas.config=%6$splain.PlainLoginModule required user_ann="ann-secret";
                listener.name.sasl_plaintext.plain.connections.max.reauth.ms=1000
                """.formatted(
                        PASSWORD,
                        own.writeKeyStore(folder.resolve("keys.jks"), "JKS"),
                        authority.writeTrustStore(folder.resolve("trust.p12"), "PKCS12"),
                        own.writeKeyStore(folder.resolve("outside.p12"), "PKCS12"),
                        folder.resolve("inside.pem"),
                        MODULES);
        try (Registry registry = BrokerServer.connectToZooKeeper(brokers.settings(1, settings))) {
            var credential = Optional.of(Scram.SHA_512.credential("broker-secret", 4096, new SecureRandom()));
            new ClusterStore(registry)
                    .createBasePaths()
                    .thenCompose(done -> new StoredCredentials(new UserStore(registry))
                            .alter("broker", Map.of(Scram.SHA_512, credential)))
                    .toCompletableFuture()
                    .join();
        }
        first = brokers.start(1, settings);
        second = brokers.start(2, settings);
        operator = scram("512", "broker", "broker-secret");
        waitFor("both brokers").until(() -> countBrokers(operator) == 2);
    }

    @AfterAll
    void stop() {
        brokers.close();
    }

    @Test
    void whatACertificatesHolderWritesIsReplicatedAndReadOverAnotherListener() throws Exception {
        ask(
                operator,
                admin -> admin.createTopics(List.of(
                                new NewTopic("orders", 1, (short) 2).configs(Map.of("min.insync.replicas", "2"))))
                        .all());
        String large = "x".repeat(700_000);
        try (var producer =
                new KafkaProducer<>(certificate("CN=ann,OU=staff"), new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("orders", large)).get();
        }

        try (var consumer = new KafkaConsumer<>(operator, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition("orders", 0)));
            consumer.seekToBeginning(List.of());
            assertThat(consumer.poll(Patience.LIMIT))
                    .extracting(ConsumerRecord::value)
                    .containsExactly(large);
        }
    }

    @Test
    void aUserLogsInFromItsCreationToItsDeletionAndThenLooksLikeAWrongPassword() {
        String name = "a user/*=,";
        ask(
                operator,
                admin -> admin.alterUserScramCredentials(
                                List.of(new UserScramCredentialUpsertion(name, STRENGTH, "secret")))
                        .all());
        assertThat(ask(operator, admin -> admin.describeUserScramCredentials().description(name))
                        .credentialInfos())
                .containsExactly(STRENGTH);
        waitFor("the login").ignoreExceptions().until(() -> countBrokers(scram("256", name, "secret")) == 2);
        Throwable wrong =
                catchThrowable(() -> countBrokers(scram("256", name, "wrong"))).getCause();
        assertThat(wrong).isInstanceOf(SaslAuthenticationException.class);

        ask(
                operator,
                admin -> admin.alterUserScramCredentials(
                                List.of(new UserScramCredentialDeletion(name, STRENGTH.mechanism())))
                        .all());

        waitFor("the refusal")
                .untilAsserted(() -> assertThatThrownBy(() -> countBrokers(scram("256", name, "secret")))
                        .cause()
                        .hasMessage(wrong.getMessage()));
        assertThatThrownBy(() -> ask(
                        operator,
                        admin -> admin.describeUserScramCredentials(List.of(name))
                                .description(name)))
                .hasCauseInstanceOf(ResourceNotFoundException.class);
    }

    @Test
    void deletingAUserEndsItsOpenConnectionsOnEveryBroker() throws Exception {
        ask(
                operator,
                admin -> admin.alterUserScramCredentials(
                                List.of(new UserScramCredentialUpsertion("leaver", STRENGTH, "secret")))
                        .all());
        List<ConfigResource> both = Stream.of(first, second)
                .map(broker -> new ConfigResource(ConfigResource.Type.BROKER, String.valueOf(broker.id())))
                .toList();
        waitFor("both brokers to know the user")
                .ignoreExceptions()
                .until(() -> ask(
                                        scram("256", "leaver", "secret"),
                                        admin -> admin.describeConfigs(both).all())
                                .size()
                        == 2);

        try (Admin leaver = Admin.create(scram("256", "leaver", "secret"))) {
            leaver.describeConfigs(both).all().get();

            ask(
                    operator,
                    admin -> admin.alterUserScramCredentials(
                                    List.of(new UserScramCredentialDeletion("leaver", STRENGTH.mechanism())))
                            .all());

            for (ConfigResource broker : both) {
                waitFor("the end of the connection")
                        .untilAsserted(() -> assertThatThrownBy(() -> leaver.describeConfigs(List.of(broker))
                                        .all()
                                        .get())
                                .hasCauseInstanceOf(SaslAuthenticationException.class));
            }
        }
    }

    @Test
    void aUserIsChangedAsAWholeOrNotAtAll() {
        var weak = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 100);
        var good = new UserScramCredentialUpsertion("half", STRENGTH, "secret");
        Map<UserScramCredentialAlteration, Class<? extends Exception>> refusals = Map.of(
                new UserScramCredentialUpsertion("half", weak, "secret"), UnacceptableCredentialException.class,
                new UserScramCredentialDeletion("half", weak.mechanism()), ResourceNotFoundException.class,
                new UserScramCredentialDeletion("half", STRENGTH.mechanism()), DuplicateResourceException.class);

        refusals.forEach((bad, refusal) -> assertThatThrownBy(() -> ask(
                        operator,
                        admin -> admin.alterUserScramCredentials(List.of(good, bad))
                                .all()))
                .hasCauseInstanceOf(refusal));

        List<String> users =
                ask(operator, admin -> admin.describeUserScramCredentials().users());
        assertThat(users).contains("broker").doesNotContain("half");
    }

    @Test
    void kafkasClientRenewsItsLoginOnTheSameConnection() {
        try (Admin admin = Admin.create(client(first, "SASL_PLAINTEXT", """
                sasl.mechanism=PLAIN
                sasl.jaas.config=%splain.PlainLoginModule required username="ann" password="ann-secret";
                """.formatted(MODULES)))) {
            waitFor("a second login").until(() -> {
                admin.describeCluster().nodes().get();
                return admin.metrics().values().stream()
                        .anyMatch(metric -> metric.metricName().name().equals("successful-reauthentication-total")
                                && (double) metric.metricValue() > 0);
            });
        }
    }

    @Test
    void aCertificateIsReplacedByItsFileOrByASettingButNeverByOneThatWillNotDo() throws Exception {
        TestAuthority.Issued renewed = authority.issue("CN=broker");
        renewed.writeKeyStore(folder.resolve("outside.p12"), "PKCS12");
        waitFor("the renewed certificate").until(() -> shown().equals(renewed.certificate()));

        Map<Path, String> refusals = Map.of(
                folder.resolve("missing.p12"), "no such file",
                folder.resolve("trust.pem"), "not a whole PKCS12 store",
                authority.issue("CN=other").writeKeyStore(folder.resolve("other.p12"), "PKCS12"),
                        "ssl.allow.dn.changes",
                authority
                                .issue("CN=broker", UnaryOperator.identity())
                                .writeKeyStore(folder.resolve("nameless.p12"), "PKCS12"),
                        "ssl.allow.san.changes");
        refusals.forEach((file, reason) -> assertThatThrownBy(() -> setKeyStore("1", file))
                .hasCauseInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(reason));
        Files.writeString(folder.resolve("outside.p12"), "half written");
        TestAuthority.Issued moved = authority.issue("CN=broker");
        Path elsewhere = moved.writeKeyStore(folder.resolve("moved.p12"), "PKCS12");
        assertThatThrownBy(() -> setKeyStore("", elsewhere)).hasMessageContaining("for each broker");
        assertThat(shown()).isEqualTo(renewed.certificate());

        setKeyStore("1", elsewhere);

        waitFor("the moved certificate").until(() -> shown().equals(moved.certificate()));

        TestAuthority.Issued locked = authority.issue("CN=broker");
        Map<String, String> asText = Map.of(
                "keystore.location",
                "",
                "keystore.key",
                locked.encryptedKeyPem(),
                "keystore.certificate.chain",
                locked.chainPem());
        assertThatThrownBy(() -> setForTls(Map.of("key.password", "hunter2")))
                .hasMessageContaining("does not open its key");
        assertThatThrownBy(() -> setForTls(Map.of("key.password", "${hunter2}")))
                .hasMessageContaining("placeholder");
        setForTls(Map.of("key.password", PASSWORD));
        setForTls(asText);

        waitFor("the certificate from the settings").until(() -> shown().equals(locked.certificate()));
        try (Registry registry = BrokerServer.connectToZooKeeper(brokers.settings(1, ""))) {
            assertThat(registry.read("/config/brokers/1")
                            .toCompletableFuture()
                            .join()
                            .orElseThrow()
                            .text())
                    .contains("ssl.key.password", "encryptedPassword")
                    .doesNotContain(PASSWORD, "BEGIN");
        }
    }

    @Test
    void noSecretIsDescribed() {
        var broker = new ConfigResource(ConfigResource.Type.BROKER, "1");
        Config described = ask(
                operator,
                admin -> admin.describeConfigs(List.of(broker), new DescribeConfigsOptions().includeSynonyms(true))
                        .values()
                        .get(broker));

        assertThat(described
                        .get("listener.name.inside.scram-sha-512.sasl.jaas.config")
                        .isSensitive())
                .isTrue();
        assertThat(described.entries().stream()
                        .flatMap(entry -> Stream.concat(
                                Stream.of(entry.value()),
                                entry.synonyms().stream().map(ConfigEntry.ConfigSynonym::value))))
                .contains("PKCS12")
                .noneMatch(value -> value != null && value.contains("-secret"));
    }

    private void setKeyStore(String broker, Path file) {
        var edit = new AlterConfigOp(
                new ConfigEntry("listener.name.ssl.ssl.keystore.location", file.toString()), AlterConfigOp.OpType.SET);
        ask(
                operator,
                admin -> admin.incrementalAlterConfigs(
                                Map.of(new ConfigResource(ConfigResource.Type.BROKER, broker), List.of(edit)))
                        .all());
    }

    /** Under TLS 1.3, a client sees the broker's certificate before it is asked for its own. */
    private Certificate shown() throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                null,
                authority
                        .config(Optional.empty(), ClientCertificates.NONE, "TLSv1.3")
                        .trust()
                        .getTrustManagers(),
                null);
        Address address = EmbeddedBrokers.endpoint(first, "SSL").address();
        try (var socket = (SSLSocket) context.getSocketFactory().createSocket(address.host(), address.port())) {
            return socket.getSession().getPeerCertificates()[0];
        }
    }

    private Map<String, Object> certificate(String subject) {
        return client(
                first,
                "SSL",
                trust()
                        + """
                ssl.enabled.protocols=TLSv1.2
                ssl.keystore.location=%s
                ssl.keystore.password=%s
                """.formatted(
                                authority.issue(subject).writeKeyStore(folder.resolve("client.jks"), "JKS"), PASSWORD));
    }

    private Map<String, Object> scram(String bits, String user, String password) {
        return client(first, "INSIDE", trust() + """
                sasl.mechanism=SCRAM-SHA-%s
                sasl.jaas.config=%sscram.ScramLoginModule required username="%s" password="%s";
                """.formatted(bits, MODULES, user, password));
    }

    private String trust() {
        return "ssl.truststore.type=PEM\nssl.truststore.location=" + folder.resolve("trust.pem") + "\n";
    }

    private void setForTls(Map<String, String> texts) {
        List<AlterConfigOp> edits = texts.entrySet().stream()
                .map(text -> new AlterConfigOp(
                        new ConfigEntry("listener.name.ssl.ssl." + text.getKey(), text.getValue()),
                        AlterConfigOp.OpType.SET))
                .toList();
        ask(
                operator,
                admin -> admin.incrementalAlterConfigs(
                                Map.of(new ConfigResource(ConfigResource.Type.BROKER, "1"), edits))
                        .all());
    }
}
