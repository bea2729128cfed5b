package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Http;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.PluginJar;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.Programs;
import io.rookery.registry.embedded.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the alert rules, the dashboard and the manual to what a broker really serves. */
class MonitoringIT {
    private static final Path FILES = Path.of("../monitoring").toAbsolutePath();
    private static final Path MANUAL = Path.of("../docs/operate/monitoring.md");
    private static final Pattern METRIC = Pattern.compile("\\b(rookery|jvm|process)_\\w+");
    private static final List<String> LATE_SERIES = List.of(
            "rookery_group_missed_records",
            "rookery_missed_records",
            "rookery_remote_upload_lag_seconds",
            "rookery_route_waiting_records",
            "rookery_client_telemetry");

    @TempDir
    static Path folder;

    private static Children children;
    private static EmbeddedZooKeeper zooKeeper;
    private static String scrape;

    @BeforeAll
    static void scrapeABrokerThatHasEverySeries() throws Exception {
        children = new Children(folder);
        int port = Ports.free(1);
        int http = port - Ports.HTTP_BELOW;
        startBroker(port, http);
        Map<String, Object> settings =
                Map.of("bootstrap.servers", Ports.HOST + ":" + port, "max.request.size", 1 << 22);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
                var admin = Admin.create(settings)) {
            subscribeToClientMetrics(admin);
            producer.send(new ProducerRecord<>("orders", "fits")).get();
            Patience.waitFor("the trace")
                    .until(() -> admin.listTopics(new ListTopicsOptions().listInternal(true))
                            .names()
                            .get()
                            .contains(InternalTopics.TRACE));
            producer.send(new ProducerRecord<>("orders", "too large".repeat(200_000)));
            admin.alterConsumerGroupOffsets(
                            "a \"group\"\\\n", Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(0)))
                    .all()
                    .get();
            admin.deleteRecords(Map.of(new TopicPartition("orders", 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
            assertThat(admin.createTopics(List.of(new NewTopic("unforeseen", 1, (short) 1)))
                            .all())
                    .failsWithin(Patience.LIMIT);
            var offers = new NewTopic("offers", 1, (short) 1)
                    .configs(Map.of("rookery.record.ttl.enable", "true", "rookery.route.copy.to", "copies"));
            admin.createTopics(List.of(offers)).all().get();
            admin.createTopics(List.of(
                            new NewTopic("tiered", 1, (short) 1).configs(Map.of("remote.storage.enable", "true"))))
                    .all()
                    .get();
            var expired = new ProducerRecord<String, String>("offers", "expired");
            expired.headers().add("rookery-ttl-ms", "0".getBytes(StandardCharsets.UTF_8));
            producer.send(expired).get();
        }
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            var offers = new TopicPartition("offers", 0);
            consumer.assign(List.of(offers));
            consumer.seek(offers, 0);
            Patience.waitFor("the end of the expired records")
                    .until(
                            () -> consumer.poll(Duration.ofMillis(100)).isEmpty() && consumer.position(offers) == 1,
                            done -> done);
            // A client's series go when it closes.
            scrape = Patience.waitFor("the series that come late")
                    .until(
                            () -> {
                                consumer.poll(Duration.ofMillis(10));
                                return Http.get(http, "/metrics").body();
                            },
                            text -> LATE_SERIES.stream().allMatch(name -> text.contains(name + "{")));
        }
    }

    private static void startBroker(int port, int http) throws Exception {
        zooKeeper = EmbeddedZooKeeper.start(folder.resolve("zookeeper"));
        PluginJar.packInto(folder.resolve("plugins"));
        Path file = Files.writeString(folder.resolve("server.properties"), """
                broker.id=1
                log.dirs=data
                zookeeper.connect=%s
                listeners=PLAINTEXT://127.0.0.1:%d
                rookery.http.listener=127.0.0.1:%d
                remote.log.storage.system.enable=true
                rookery.remote.url=%s
                rookery.trace.interval.ms=500
                rookery.plugin.dir=plugins
                create.topic.policy.class.name=com.example.CompanyPlugins$FaultyPolicy
                """.formatted(
                        zooKeeper.connectString(),
                        port,
                        http,
                        Files.createDirectory(folder.resolve("remote")).toUri()));
        Child broker = children.rookery("broker", file.toString());
        Patience.waitFor("the broker")
                .until(() -> !broker.isAlive() || broker.errors().contains("serves at"));
        assertThat(broker.isAlive()).as(broker::errors).isTrue();
    }

    private static void subscribeToClientMetrics(Admin admin) throws Exception {
        List<AlterConfigOp> edits = Stream.of(
                        new ConfigEntry("metrics", "org.apache.kafka.consumer."), new ConfigEntry("interval.ms", "500"))
                .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
                .toList();
        admin.incrementalAlterConfigs(
                        Map.of(new ConfigResource(ConfigResource.Type.CLIENT_METRICS, "consumers"), edits))
                .all()
                .get();
    }

    @AfterAll
    static void stop() {
        children.close();
        zooKeeper.close();
    }

    @Test
    void theRulesAndTheDashboardUseOnlyRealMetrics() throws IOException {
        String samples = scrape.replaceAll("(?m)^#.*", "");
        assertThat(metricsIn(Files.readString(FILES.resolve("alerts.yaml"))))
                .isNotEmpty()
                .isSubsetOf(metricsIn(samples));
        assertThat(metricsIn(Files.readString(FILES.resolve("dashboard.json"))))
                .isNotEmpty()
                .isSubsetOf(metricsIn(samples));
    }

    @Test
    void theManualListsExactlyOurMetrics() throws IOException {
        String types = scrape.lines()
                .filter(line -> line.startsWith("# TYPE rookery_"))
                .collect(Collectors.joining("\n"));
        assertThat(metricsIn(Files.readString(MANUAL)))
                .filteredOn(name -> name.startsWith("rookery_"))
                .hasSameElementsAs(metricsIn(types));
    }

    @Test
    void theMetricsFollowPrometheusConventions() throws IOException {
        String ours =
                scrape.lines().filter(line -> line.contains("rookery_")).collect(Collectors.joining("\n", "", "\n"));
        assertAccepts(promtool("check", "metrics").feed(ours.getBytes(StandardCharsets.UTF_8)));
    }

    @Test
    void theRulesAreValidAndFireWhenTheyShould() throws IOException {
        assertAccepts(promtool("check", "rules", FILES.resolve("alerts.yaml").toString()));
        assertAccepts(
                promtool("test", "rules", FILES.resolve("alerts.test.yaml").toString()));
    }

    @Test
    void theDashboardsQueriesParse() throws IOException {
        var json = new ObjectMapper();
        List<Map<String, String>> rules = new ArrayList<>();
        for (JsonNode query :
                json.readTree(FILES.resolve("dashboard.json").toFile()).findValues("expr")) {
            rules.add(Map.of(
                    "record", "query" + rules.size(), "expr", query.asText().replace("$__rate_interval", "1m")));
        }
        Path file = folder.resolve("queries.yaml");
        json.writeValue(file.toFile(), Map.of("groups", List.of(Map.of("name", "dashboard", "rules", rules))));

        assertThat(rules).isNotEmpty();
        assertAccepts(promtool("check", "rules", file.toString()));
    }

    private static Child promtool(String verb, String... arguments) throws IOException {
        return children.start(
                "promtool",
                Stream.concat(Stream.of(Programs.require("promtool"), verb), Stream.of(arguments))
                        .toArray(String[]::new));
    }

    private static void assertAccepts(Child promtool) {
        assertThat(promtool.exitCode())
                .as(() -> promtool.output() + promtool.errors())
                .isZero();
    }

    private static Set<String> metricsIn(String text) {
        return METRIC.matcher(text).results().map(MatchResult::group).collect(Collectors.toSet());
    }
}
