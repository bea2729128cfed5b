package io.rookery.cli.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.broker.BrokerServer;
import io.rookery.cli.Cli;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import io.rookery.runtime.StartupException;
import io.rookery.settings.BrokerSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.kafka.clients.admin.Admin;
import org.apache.zookeeper.ZKUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Against the znodes and files that Kafka leaves. The tests in it-tests have Kafka itself. */
class TakeoverCommandsTest {
    private static final String CLUSTER_ID = "q1Sh-9_ISia_zwGINzRvyQ";

    private final Cli cli = Cli.with();
    private Path data;
    private Path file;
    private EmbeddedZooKeeper server;
    private CuratorFramework zooKeeper;

    @BeforeEach
    void leaveWhatKafkaLeaves(@TempDir Path folder) throws Exception {
        server = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
        zooKeeper = CuratorFrameworkFactory.newClient(server.connectString(), new RetryOneTime(10));
        zooKeeper.start();
        put("/cluster/id", "{'version':'1','id':'" + CLUSTER_ID + "'}");
        data = Files.createDirectories(folder.resolve("data"));
        Files.writeString(data.resolve("meta.properties"), "version=0\nbroker.id=1\ncluster.id=" + CLUSTER_ID);
        Files.writeString(data.resolve(".kafka_cleanshutdown"), "");
        Files.createDirectory(data.resolve("orders-0"));
        file = Files.writeString(folder.resolve("server.properties"), """
                broker.id=1
                listeners=PLAINTEXT://127.0.0.1:0
                log.dirs=%s
                zookeeper.connect=%s/kafka
                min.insync.replicas=2
                inter.broker.protocol.version=3.9
                num.io.threads=16
                """.formatted(data, server.connectString()));
    }

    @AfterEach
    void stop() {
        zooKeeper.close();
        server.close();
    }

    @Test
    void checkPassesWhatIsOnlyIgnored() throws Exception {
        topic("orders", "1", "'message.format.version':'2.8'");
        put("/config/brokers/1", "{'version':1,'config':{'num.network.threads':'9'}}");
        put("/delegation_token/tokens/one", "{}");
        put("/consumers/billing", "");
        Files.createDirectory(data.resolve("lost+found"));

        JsonNode report = unchanged(() -> cli.json("takeover check " + file));

        assertThat(report.get("ready").asBoolean()).isTrue();
        assertThat(subjects(report, "ignored"))
                .containsExactlyInAnyOrder(
                        "num.io.threads",
                        "log.dirs",
                        "stored settings",
                        "message.format.version",
                        "topic ids",
                        "delegation tokens",
                        "offsets in ZooKeeper");
        assertThat(subjects(report, "works")).containsExactly("server.properties", "log.dirs", "ZooKeeper");
    }

    @Test
    void checkPassesTokensAndSignedOAuthAndNamesTheCureForUnsigned() throws Exception {
        put("/delegation_token/tokens/one", "{}");
        String lines = Files.readString(file) + """
                listeners=PLAINTEXT://localhost:9092,SASL_PLAINTEXT://localhost:9093
                sasl.enabled.mechanisms=OAUTHBEARER
                sasl.oauthbearer.jwks.endpoint.url=https://127.0.0.1:1/keys
                delegation.token.master.key=hunter2
                """;
        String handler = "listener.name.sasl_plaintext.oauthbearer.sasl.server.callback.handler.class="
                + "org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler";

        Files.writeString(file, lines);
        assertThat(cli.run("takeover check " + file + " --json").output())
                .contains("blocks", handler, "rookery.sasl.oauthbearer.allow.unsigned.tokens=true")
                .doesNotContain("hunter2");

        Files.writeString(file, lines + handler);
        assertThat(subjects(cli.json("takeover check " + file), "works")).contains("delegation tokens");
    }

    @Test
    void checkNamesTopicsWithoutAnIdOrSettings() throws Exception {
        topic("old", "1", "");
        put("/brokers/topics/bare", "{'version':3,'topic_id':'" + CLUSTER_ID + "','partitions':{'0':[1]}}");

        String report = unchanged(() -> cli.json("takeover check " + file)).toString();

        assertThat(report)
                .containsPattern("The znodes of '?old'? have no topic id")
                .containsPattern("The settings of '?bare'? are missing");
    }

    @Test
    void checkNamesTheUnsetDefaultsThatAreNotKafkas() {
        JsonNode report = cli.json("takeover check " + file);

        assertThat(subjects(report, "differs"))
                .contains(
                        "default.replication.factor",
                        "offsets.topic.replication.factor",
                        "transaction.state.log.replication.factor",
                        "transaction.state.log.min.isr",
                        "rookery.flush.before.ack")
                .doesNotContain("min.insync.replicas", "log.dirs", "num.partitions");
    }

    @Test
    void checkListsEveryBlockerAtOnce() throws Exception {
        put("/migration", "{}");
        topic("orders", "1", "'remote.storage.enable':'true'");
        Files.writeString(file, """
                create.topic.policy.class.name=com.example.Policy
                inter.broker.protocol.version=3.5
                principal.builder.class=com.example.Builder
                remote.log.storage.system.enable=true
                """, StandardOpenOption.APPEND);

        Cli.Result result = unchanged(() -> cli.run("takeover check --json " + file));

        assertThat(result.exitCode()).isOne();
        assertThat(subjects(new ObjectMapper().readTree(result.output()), "blocks"))
                .containsExactlyInAnyOrder(
                        "create.topic.policy.class.name",
                        "inter.broker.protocol.version",
                        "principal.builder.class",
                        "remote.log.storage.system.enable",
                        "KRaft migration",
                        "tiered storage");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            /migration                       | {}                                                    | migrated to KRaft
            /controller                      | {'version':2,'brokerid':3000,'kraftControllerEpoch':4} | migrated to KRaft
            /config/topics/orders            | {'config':{'remote.storage.enable':'TRUE'}}           | tiered storage
            /config/brokers/1                | {'config':{'advertised.listeners':'SSL://a:1'}}       | may only name the listeners
            /rookery/features                | {'version':2}                                         | a later release
            /cluster/id                      | {'version':'1','id':'other'}                          | belongs to cluster
            meta.properties                  | version=1                                             | KRaft
            replication-offset-checkpoint    | 1;0                                                   | has version 1
            orders-0/leader-epoch-checkpoint | 2;0                                                   | has version 2
            orders-0/partition.metadata      | version: 1;topic_id: x                                | has version 1
            """)
    void whatTheCheckBlocksStopsAStartBeforeAnythingChanges(String place, String content, String reason)
            throws Exception {
        topic("orders", "1", "");
        Files.createFile(data.resolve(".lock"));
        if (place.startsWith("/")) {
            put(place, content);
        } else {
            Files.writeString(data.resolve(place), content.replace(';', '\n'));
        }

        unchanged(() -> assertThatThrownBy(this::startBroker)
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason));
        assertThat(cli.run("takeover check " + file).output()).contains(reason, "Not ready");
    }

    @Test
    void checkFillsInPlaceholdersAndNamesThoseThatGiveNothing() throws Exception {
        Path secrets = Files.writeString(file.resolveSibling("secrets"), "key=hunter2");
        String check = "takeover check " + file + " --override config.providers=file"
                + " --override config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider"
                + " --override ssl.key.password=${file:" + secrets;

        assertThat(cli.run(check + ":key}").output()).contains("Ready").doesNotContain("hunter2", "config.providers");
        assertThat(cli.run(check + ":other}").output().replaceAll("\\s+", " "))
                .contains("Cannot fill in 'ssl.key.password'", "no such value", "Not ready");
    }

    @Test
    void checkOpensTheKeyStore() {
        Cli.Result result =
                cli.run("takeover check " + file + " --override listeners=PLAINTEXT://127.0.0.1:1,SSL://127.0.0.1:2"
                        + " --override ssl.keystore.location=absent.jks --override ssl.keystore.password=secret");

        assertThat(result.output()).contains("absent.jks", "Not ready");
    }

    @Test
    void aRunningBrokerTakesOnTheFeaturesWhenTheTakeoverIsFinished() throws Exception {
        try (BrokerServer broker = BrokerServer.start(BrokerSettings.load(file, Map.of()));
                Admin admin = Admin.create(Map.of(
                        "bootstrap.servers", broker.endpoints().get(0).address().toString()))) {
            Callable<Set<String>> features = () -> admin.describeFeatures()
                    .featureMetadata()
                    .get()
                    .finalizedFeatures()
                    .keySet();
            assertThat(features.call()).isEmpty();

            cli.ok("takeover finish --yes " + file);

            await().atMost(Duration.ofSeconds(60)).until(features, names -> names.contains("transaction.version"));
        }
    }

    @Test
    void aWrongChrootIsNotCreated() throws Exception {
        String wrong = " " + file + " --override zookeeper.connect=" + server.connectString() + "/kafak";

        assertThat(unchanged(() -> cli.run("takeover check" + wrong)).output()).contains("has no cluster");
        assertThat(unchanged(() -> cli.run("takeover finish --yes" + wrong)).complaint())
                .contains("has no cluster");
    }

    @Test
    void statusNamesTheControllerLastAndNobodyWhileAReplicaLags() throws Exception {
        topic("orders", "1,2,3", "");
        put("/controller", "{'version':1,'brokerid':1}");
        put("/brokers/ids/1", "{'version':1,'host':'a','port':9092}");
        put("/brokers/ids/2", "{'version':3,'endpoints':['SSL://b:9093']}");
        register(3, ",'rookery':{'version':'7.1'}");
        state("1,2,3");
        assertThat(cli.ok("takeover status " + file)).isEqualTo("""
                ID  RUNS     VERSION  CONTROLLER  REPLICAS  LEADERS  SAFE-TO-STOP
                1   kafka    -        yes         1         1        yes
                2   kafka    -        no          1         0        yes
                3   rookery  7.1      no          1         0        yes

                Next: stop Kafka on broker 2, and start Rookery there.
                """);

        state("1,2");
        JsonNode lagging = cli.json("takeover status " + file);
        assertThat(lagging.get("next").isNull()).isTrue();
        assertThat(lagging.findValuesAsText("safe_to_stop")).containsExactly("false", "false", "true");

        state("1,2,3");
        topic("orders", "1,2,3", "'min.insync.replicas':'3'");
        assertThat(cli.ok("takeover status " + file)).contains("no replica to spare: orders-0");
    }

    @Test
    void finishWaitsForTheLastKafkaBrokerAndForConsent() throws Exception {
        topic("orders", "1,2", "");
        register(1, ",'rookery':{'version':'7.1'}");
        String finish = "takeover finish " + file;
        assertThat(unchanged(() -> cli.run(finish + " --yes")).complaint()).contains("may come back as Kafka: 2");
        register(2, ",'rookery':{'version':'7.1'}");
        register(3, "");
        assertThat(unchanged(() -> cli.run(finish + " --yes")).complaint())
                .contains("Kafka still runs on these brokers: 3");
        zooKeeper.delete().forPath("/kafka/brokers/ids/3");
        assertThat(unchanged(() -> cli.run(finish)).complaint()).contains("--yes");
        assertThat(unchanged(() -> cli.onATerminalAnswering("n\n").run(finish)).errors())
                .contains("no way back");

        cli.onATerminalAnswering("y\n").ok(finish);

        assertThat(cli.json("takeover status " + file).get("finished").asBoolean())
                .isTrue();
        assertThat(unchanged(() -> cli.json(finish)).get("changed").asBoolean()).isFalse();
    }

    private void startBroker() {
        BrokerServer.start(BrokerSettings.load(file, Map.of())).closeWithoutHandover();
    }

    private <T> T unchanged(Callable<T> action) throws Exception {
        List<String> before = everything();
        T result = action.call();
        assertThat(everything()).isEqualTo(before);
        return result;
    }

    private List<String> everything() throws Exception {
        List<String> found = new ArrayList<>();
        for (String path : ZKUtil.listSubTreeBFS(zooKeeper.getZookeeperClient().getZooKeeper(), "/")) {
            found.add(path + " " + zooKeeper.checkExists().forPath(path));
        }
        try (Stream<Path> files = Files.walk(data)) {
            for (Path path : files.sorted().toList()) {
                found.add(path + " " + Files.getLastModifiedTime(path));
            }
        }
        return found;
    }

    private static List<String> subjects(JsonNode report, String verdict) {
        return report.get("findings")
                .valueStream()
                .filter(finding -> finding.get("verdict").asText().equals(verdict))
                .map(finding -> finding.get("subject").asText())
                .toList();
    }

    private void register(int id, String more) throws Exception {
        put(
                "/brokers/ids/" + id,
                "{'version':5,'endpoints':['A://host:1'],'listener_security_protocol_map':{'A':'SSL'}" + more + "}");
    }

    private void topic(String name, String replicas, String settings) throws Exception {
        put("/brokers/topics/" + name, "{'version':1,'partitions':{'0':[" + replicas + "]}}");
        put("/config/topics/" + name, "{'version':1,'config':{" + settings + "}}");
    }

    private void state(String isr) throws Exception {
        put(
                "/brokers/topics/orders/partitions/0/state",
                "{'version':1,'leader':1,'leader_epoch':0,'controller_epoch':1,'isr':[" + isr + "]}");
    }

    private void put(String path, String json) throws Exception {
        zooKeeper
                .create()
                .orSetData()
                .creatingParentsIfNeeded()
                .forPath("/kafka" + path, json.replace('\'', '"').getBytes(UTF_8));
    }
}
