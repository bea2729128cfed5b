package io.rookery.it;

import static io.rookery.it.harness.SecuredZooKeeper.digestLogin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.broker.BrokerServer;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.EmbeddedBrokers;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.RawConnection;
import io.rookery.it.harness.SecuredZooKeeper;
import io.rookery.network.tls.TestAuthority;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterUserScramCredentialsRequest;
import io.rookery.registry.Registry;
import io.rookery.registry.RegistryException;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.security.URIParameter;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import javax.security.auth.login.Configuration;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A ZooKeeper with an open port, a port with TLS, and DIGEST-MD5 on both. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SecuredZooKeeperIT {
    private final int openPort = Ports.free(2);
    private final int tlsPort = openPort + 1;
    private Path folder;
    private Children children;
    private Child server;

    @BeforeAll
    void start(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path temporary) throws IOException {
        folder = temporary;
        children = new Children(folder);
        var authority = new TestAuthority("root");
        TestAuthority.Issued own = authority.issue("CN=zookeeper");
        Files.writeString(folder.resolve("zookeeper.pem"), own.keyPem() + own.chainPem());
        Files.writeString(folder.resolve("trust.pem"), authority.pem());
        authority.issue("CN=broker").writeKeyStore(folder.resolve("broker.jks"), "JKS");
        var other = new TestAuthority("other");
        other.issue("CN=broker").writeKeyStore(folder.resolve("other.jks"), "JKS");
        Files.writeString(folder.resolve("other.pem"), other.pem());
        startServer("first");
    }

    @AfterEach
    void forgetLogin() {
        Configuration.setConfiguration(null);
    }

    @AfterAll
    void stop() {
        children.close();
    }

    @Test
    void existingNodesAreSecuredAndOpenedAgain() throws Exception {
        String connect = "zookeeper.connect=" + Ports.HOST + ":" + openPort + "/old\n";
        Path open =
                Files.writeString(folder.resolve("open.properties"), connect + """
                listeners=PLAINTEXT://127.0.0.1:0,SASL_PLAINTEXT://127.0.0.1:0
                sasl.enabled.mechanisms=SCRAM-SHA-256
                authorizer.class.name=kafka.security.authorizer.AclAuthorizer
                super.users=User:ANONYMOUS
                log.dirs=%s
                """.formatted(folder.resolve("data")));
        Path secure = Files.writeString(folder.resolve("secure.properties"), connect + "zookeeper.set.acl=true");
        try (BrokerServer broker = BrokerServer.start(BrokerSettings.load(open, Map.of()))) {
            assertThat(broker.endpoints()).hasSize(2);
            assertThat(znodes("secure", open).complaint()).contains("zookeeper.set.acl=true");

            assertThat(znodes("secure", secure).result()).matches("Secured \\d+ znodes.\n");

            Map<String, String> rights = rightsOfStrangers("/old");
            assertThat(rights)
                    .containsEntry("/old", "read")
                    .containsEntry("/old/controller", "read")
                    .containsEntry("/old/rookery/features", "read");
            assertThat(withRights(rights, "all")).containsExactly("/old/consumers");
            assertThat(withRights(rights, "none"))
                    .containsExactly("/old/config/brokers", "/old/config/users", "/old/rookery/decoy_secret");
            assertThatThrownBy(() -> write(connect, "/brokers/ids/7"))
                    .hasRootCauseInstanceOf(RegistryException.class)
                    .hasMessageContaining("belong to another identity");

            znodes("open", open).result();

            assertThat(rightsOfStrangers("/old").values()).containsOnly("all");
        }
    }

    @Test
    void secretsAreClosedOnceEveryBrokerHasTheLogin() throws Exception {
        try (BrokerServer withoutLogin = startBroker(2)) {
            storeUser(withoutLogin, "ann");
            try (Admin admin = Admin.create(EmbeddedBrokers.client(withoutLogin, "PLAINTEXT", ""))) {
                admin.createTopics(List.of(new NewTopic("orders", Map.of(0, List.of(2)))))
                        .all()
                        .get();
            }
        }
        useLogin(digestLogin("first"));
        try (BrokerServer first = startBroker(1)) {
            assertThat(withRights(rightsOfStrangers("/shared"), "none"))
                    .as("while broker 2 might lack the login")
                    .isEmpty();
            assertThat(first.endpoints()).hasSize(2);

            useLogin(digestLogin("first"));
            try (BrokerServer second = startBroker(2)) {
                storeUser(second, "bob");

                assertThat(withRights(rightsOfStrangers("/shared"), "none"))
                        .containsExactly(
                                "/shared/config/brokers", "/shared/config/users", "/shared/rookery/decoy_secret");
                for (String user : List.of("/shared/config/users/ann", "/shared/config/users/bob")) {
                    assertThat(rightsOfStrangers(user)).containsOnly(Map.entry(user, "none"));
                }
            }
        }
    }

    @Test
    void aUserThatIsStoredBeforeTheFirstStartIsClosedToo() throws Exception {
        Path settings = Files.writeString(
                folder.resolve("new.properties"), "zookeeper.connect=%s:%d/new".formatted(Ports.HOST, openPort));

        SecuredZooKeeper.storeUser(children, settings, "eve").result();

        assertThat(rightsOfStrangers("/new/config/users/eve")).containsOnly(Map.entry("/new/config/users/eve", "none"));
    }

    @Test
    void secretsThatWereClosedAreRestoredClosed() throws Exception {
        String connect = "zookeeper.connect=%s:%d/%s\nlog.dirs=%s";
        Path before = Files.writeString(
                folder.resolve("before.properties"),
                connect.formatted(Ports.HOST, openPort, "before", folder.resolve("none")));
        Path after = Files.writeString(
                folder.resolve("after.properties"),
                connect.formatted(Ports.HOST, openPort, "after", folder.resolve("none")));
        String backup = folder.resolve("metadata.json").toString();
        SecuredZooKeeper.storeUser(children, before, "eve").result();
        try (Registry registry = connect(Files.readString(before))) {
            await(new ClusterStore(registry).found(Uuid.random(new Random(1))));
        }
        children.rookery("znodes", "backup", before.toString(), "--to", backup).result();

        children.rookery("znodes", "restore", after.toString(), "--from", backup, "--yes")
                .result();

        assertThat(rightsOfStrangers("/after/config/users/eve"))
                .containsOnly(Map.entry("/after/config/users/eve", "none"));
    }

    @Test
    void aCertificateAloneCanOwnNodes() throws Exception {
        write(overTls() + "zookeeper.set.acl=true\nzookeeper.ssl.protocol=TLSv1.3", "/certified");

        assertThat(rightsOfStrangers("/certified")).containsOnly(Map.entry("/certified", "read"));
    }

    @Test
    void aJaasFileMayStartWithAByteOrderMarkAndNameKafkasModule() throws Exception {
        useLogin("\uFEFFClient { org.apache.kafka.common.security.plain.PlainLoginModule required\r\n"
                + "username=\"kafka\" password=\"first\"; };\r\n");

        write(plain() + "zookeeper.set.acl=true", "/marked");

        assertThat(rightsOfStrangers("/marked")).containsOnly(Map.entry("/marked", "read"));
    }

    @Test
    void aWrongPasswordStopsTheStart() throws Exception {
        useLogin(digestLogin("hunter2"));

        for (String settings : List.of(plain(), overTls())) {
            assertThatThrownBy(() -> connect(settings))
                    .isInstanceOf(StartupException.class)
                    .hasMessageContaining("refused the login")
                    .hasMessageNotContaining("hunter2");
        }
    }

    @Test
    void aPlaceholderIsNoPasswordAtEitherEnd() throws Exception {
        useLogin(digestLogin("${{hunter2}}"));
        assertThatThrownBy(() -> connect(plain()))
                .hasMessageContaining("section Client holds a ${...} placeholder")
                .hasMessageNotContaining("hunter2");

        try (var others = new Children(Files.createDirectory(folder.resolve("unresolved")))) {
            others.useJavaOptions("-Djava.security.auth.login.config="
                    + Files.writeString(folder.resolve("unresolved.conf"), digestLogin("${hunter2}")));
            Path settings = Files.writeString(folder.resolve("unresolved.cfg"), "");

            assertThat(others.rookery("zookeeper", settings.toString()).complaint())
                    .contains("The JAAS file holds a ${...} placeholder")
                    .doesNotContain("hunter2");
        }
    }

    @Test
    void aLoginThatIsRefusedLaterIsTriedAgain() throws Exception {
        useLogin(digestLogin("first"));
        try (Registry registry = connect(overTls() + "zookeeper.set.acl=true")) {
            var replaced = new CompletableFuture<Boolean>();
            registry.onSessionExpired(() -> replaced.complete(true));
            server.kill();
            useLogin(digestLogin("second"));
            CompletionStage<?> written = registry.write(List.of(ZnodeOperation.create("/later", "")));
            startServer("second");

            await(written);

            assertThat(replaced).isCompleted();
            assertThat(rightsOfStrangers("/later")).containsOnly(Map.entry("/later", "read"));
        } finally {
            server.kill();
            startServer("first");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            zookeeper.ssl.keystore.location=@/absent.jks | absent.jks': there is no such file
            zookeeper.ssl.keystore.password=hunter2 | broker.jks': its password is wrong
            zookeeper.ssl.keystore.type=PEM | Check zookeeper.ssl.keystore.type
            zookeeper.ssl.truststore.type=JKS | Check zookeeper.ssl.truststore.type
            zookeeper.ssl.cipher.suites=ROT13 | ROT13
            zookeeper.clientCnxnSocket=org.apache.zookeeper.ClientCnxnSocketNIO | has no TLS
            zookeeper.ssl.truststore.location=;zookeeper.ssl.crl.enable=true | only with a trust store
            zookeeper.ssl.client.enable=false;zookeeper.set.acl=true | could not tell who owns
            zookeeper.ssl.client.enable=false | needs zookeeper.ssl.client.enable=true
            zookeeper.ssl.truststore.location=@/other.pem | certification path
            zookeeper.ssl.keystore.location=@/other.jks | each end trusts the other's certificate
            zookeeper.connect=localhost:# | matching localhost
            """)
    void whatCannotWorkStopsTheStart(String lines, String message) {
        String wrong = lines.replace(";", "\n").replace("@", folder.toString()).replace("#", "" + tlsPort);

        assertThatThrownBy(() -> connect(overTls() + "zookeeper.connection.timeout.ms=500\n" + wrong))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void hostNamesAreCheckedUnlessThatIsSwitchedOff() throws IOException {
        String byName = overTls() + "zookeeper.connect=localhost:" + tlsPort + "/unnamed\n";
        Path checked = Files.writeString(
                folder.resolve("checked.properties"), byName + "zookeeper.connection.timeout.ms=2000");
        Path unchecked = Files.writeString(
                folder.resolve("unchecked.properties"), byName + "zookeeper.ssl.endpoint.identification.algorithm=");

        assertThat(SecuredZooKeeper.storeUser(children, checked, "ann").complaint())
                .contains("matching localhost");
        assertThat(SecuredZooKeeper.storeUser(children, unchecked, "ann").result())
                .contains("Set the password");
    }

    private BrokerServer startBroker(int id) {
        return BrokerServer.start(BrokerSettings.of(Map.of(
                "broker.id",
                String.valueOf(id),
                "zookeeper.connect",
                Ports.HOST + ":" + openPort + "/shared",
                "listeners",
                "PLAINTEXT://127.0.0.1:0,SASL_PLAINTEXT://127.0.0.1:0",
                "sasl.enabled.mechanisms",
                "SCRAM-SHA-256",
                "controlled.shutdown.enable",
                "false",
                "log.dirs",
                folder.resolve("shared-" + id).toString())));
    }

    /** On that broker, where the stock client would ask the controller. */
    private static void storeUser(BrokerServer broker, String name) throws IOException {
        Bytes key = Bytes.wrap(new byte[32]);
        var request = new AlterUserScramCredentialsRequest(
                List.of(), List.of(new AlterUserScramCredentialsRequest.Upsertion(name, (byte) 1, 4096, key, key)));
        try (var connection = new RawConnection(
                EmbeddedBrokers.endpoint(broker, "PLAINTEXT").address().port())) {
            assertThat(connection.call(request, 0).results().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
        }
    }

    private void startServer(String password) throws IOException {
        children.useJavaOptions("-Djava.security.auth.login.config="
                + Files.writeString(folder.resolve("jaas.conf"), digestLogin(password)));
        String tls = SecuredZooKeeper.tls(tlsPort, folder.resolve("zookeeper.pem"), folder.resolve("trust.pem"));
        server = SecuredZooKeeper.start(children, folder, tls + "clientPort=" + openPort);
    }

    private void useLogin(String text) throws IOException, NoSuchAlgorithmException {
        Path file = Files.writeString(folder.resolve("own.conf"), text);
        Configuration.setConfiguration(Configuration.getInstance("JavaLoginConfig", new URIParameter(file.toUri())));
    }

    private String plain() {
        return "zookeeper.connection.timeout.ms=60000\nzookeeper.connect=%s:%d\n".formatted(Ports.HOST, openPort);
    }

    private String overTls() {
        return plain()
                + """
                zookeeper.connect=%s:%d
                zookeeper.ssl.client.enable=true
                zookeeper.ssl.keystore.location=%s
                zookeeper.ssl.keystore.password=%s
                zookeeper.ssl.truststore.location=%s
                """.formatted(
                                Ports.HOST,
                                tlsPort,
                                folder.resolve("broker.jks"),
                                TestAuthority.PASSWORD,
                                folder.resolve("trust.pem"));
    }

    private Registry connect(String lines) throws IOException {
        return BrokerServer.connectToZooKeeper(
                BrokerSettings.load(Files.writeString(folder.resolve("own.properties"), lines), Map.of()));
    }

    private void write(String settings, String path) throws Exception {
        try (Registry registry = connect(settings)) {
            await(registry.write(List.of(ZnodeOperation.create(path, ""))));
        }
    }

    private Child znodes(String verb, Path settings) throws IOException {
        return children.rookery("znodes", verb, settings.toString());
    }

    /** For each node of the tree that a client without a login can find. */
    private Map<String, String> rightsOfStrangers(String top) throws Exception {
        forgetLogin();
        Map<String, String> rights = new TreeMap<>();
        var client = new ZooKeeper(Ports.HOST + ":" + openPort, (int) Patience.LIMIT.toMillis(), event -> {});
        try {
            for (var paths = new ArrayDeque<>(List.of(top)); !paths.isEmpty(); ) {
                String path = paths.remove();
                try {
                    client.getChildren(path, false).forEach(name -> paths.add(path + "/" + name));
                    rights.put(path, client.getACL(path, null).equals(ZooDefs.Ids.OPEN_ACL_UNSAFE) ? "all" : "read");
                } catch (KeeperException.NoAuthException hidden) {
                    rights.put(path, "none");
                }
            }
        } finally {
            client.close();
        }
        return rights;
    }

    private static List<String> withRights(Map<String, String> rights, String wanted) {
        return rights.keySet().stream()
                .filter(path -> wanted.equals(rights.get(path)))
                .toList();
    }

    private static void await(CompletionStage<?> stage) throws Exception {
        stage.toCompletableFuture().get(Patience.LIMIT.toMillis(), TimeUnit.MILLISECONDS);
    }
}
