package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.it.harness.Child;
import io.rookery.it.harness.Children;
import io.rookery.it.harness.Http;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.Ports;
import io.rookery.it.harness.Programs;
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
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the alert rules, the dashboard and the manual to what {@code rookery cluster} really serves. */
class MonitoringIT {
    private static final Path FILES = Path.of("../monitoring").toAbsolutePath();
    private static final Path MANUAL = Path.of("../docs/operate/monitoring.md");
    private static final Pattern METRIC = Pattern.compile("\\b(rookery|jvm|process)_\\w+");

    @TempDir
    static Path folder;

    private static Children children;
    private static String scrape;

    @BeforeAll
    static void scrapeABrokerThatHasEverySeries() throws Exception {
        children = new Children(folder);
        int port = Ports.free(1);
        int http = port - Ports.HTTP_BELOW;
        children.rookery("cluster", "--brokers", "1", "--port", String.valueOf(port), "--remote-dir", "remote")
                .awaitOutput("http://127.0.0.1:" + http + "/");
        Map<String, Object> settings =
                Map.of("bootstrap.servers", Ports.HOST + ":" + port, "max.request.size", 1 << 22);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
                var admin = Admin.create(settings)) {
            producer.send(new ProducerRecord<>("orders", "fits")).get();
            producer.send(new ProducerRecord<>("orders", "too large".repeat(200_000)));
            admin.alterConsumerGroupOffsets(
                            "a \"group\"\\\n", Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(0)))
                    .all()
                    .get();
            admin.deleteRecords(Map.of(new TopicPartition("orders", 0), RecordsToDelete.beforeOffset(1)))
                    .all()
                    .get();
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
        }
        scrape = Patience.waitFor("missed records and a route")
                .until(
                        () -> Http.get(http, "/metrics").body(),
                        text -> text.contains("rookery_group_missed_records{")
                                && text.contains("rookery_remote_upload_lag_seconds{")
                                && text.contains("rookery_route_waiting_records{"));
    }

    @AfterAll
    static void stop() {
        children.close();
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
