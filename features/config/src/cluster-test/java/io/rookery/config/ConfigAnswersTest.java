package io.rookery.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.config.LogLevels.Level;
import io.rookery.protocol.message.DescribeConfigsRequest;
import io.rookery.protocol.message.DescribeConfigsResponse;
import io.rookery.settings.DataType;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the config APIs answer. */
class ConfigAnswersTest {
    private record Loggers(SortedMap<String, Level> levels) implements LogLevels {
        @Override
        public void set(String logger, Level level) {
            levels.put(logger, level);
        }

        @Override
        public void unset(String logger) {
            levels.put(logger, levels.get(ROOT));
        }
    }

    private final Loggers loggers = new Loggers(new TreeMap<>(Map.of("root", Level.ERROR, "io.rookery", Level.INFO)));
    private final SimulatedCluster cluster = new SimulatedCluster(1).with("min.insync.replicas", 1);
    private final ConfigClient configs = new ConfigClient(cluster);

    private void start() {
        cluster.start(1);
        configs.client().create("t", List.of(1));
    }

    @Test
    void goodAndBadCallsGetKafkasAnswers() throws IOException {
        List<String> expected = Files.readAllLines(Path.of("src/test/resources/config-calls.txt")).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
        cluster.with(loggers);
        start();

        List<String> actual = expected.stream()
                .filter(line -> line.contains(" -> "))
                .map(line -> line.substring(0, line.indexOf(" -> ")))
                .flatMap(call -> (call + " -> " + configs.call(1, call)).lines())
                .toList();

        assertThat(actual).isNotEmpty().containsExactlyElementsOf(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "topic t preallocate, BOOLEAN", "topic t compression.type, STRING", "topic t segment.bytes, INT",
                "topic t retention.ms, LONG",
        "topic t min.cleanable.dirty.ratio, DOUBLE", "topic t cleanup.policy, LIST", "broker 1 listeners, STRING",
                "broker 1 log.dirs, STRING",
        "broker 1 log.retention.hours, INT", "broker 1 offsets.topic.replication.factor, SHORT"
    })
    void aSettingHasKafkasTypeAndItsDocumentationOnRequest(String setting, DataType type) {
        start();
        var request = ConfigClient.describeRequest("describe " + setting).includeSynonyms(false);

        var plain = only(request.build(), 4);
        var documented = only(request.includeDocumentation(true).build(), 3);

        assertThat(plain.configType()).isEqualTo(type.id());
        assertThat(plain.synonyms()).isEmpty();
        assertThat(plain.documentation()).isNull();
        assertThat(documented.documentation()).endsWith(".");
    }

    @Test
    void theFirstVersionTellsADefaultFromASetValue() {
        start();

        assertThat(only(
                                ConfigClient.describeRequest("describe topic t retention.ms")
                                        .build(),
                                0)
                        .isDefault())
                .isTrue();
        assertThat(only(
                                ConfigClient.describeRequest("describe topic t min.insync.replicas")
                                        .build(),
                                0)
                        .isDefault())
                .isFalse();
    }

    @Test
    void aValueInAnotherUnitIsTracedToTheFile() {
        cluster.with("log.retention.hours", 1);
        start();

        assertThat(configs.call(1, "describe topic t retention.ms"))
                .endsWith(
                        "retention.ms=3600000 STATIC_BROKER [log.retention.hours=1 STATIC_BROKER, log.retention.hours=168 DEFAULT]");
    }

    @Test
    void aRefusalNamesTheCure() {
        start();

        assertThat(configs.outcome(1, "edit broker 1 set:num.partitions=2").message())
                .isEqualTo(
                        "num.partitions cannot change while a broker runs. Set it in the broker's server.properties, and restart the broker.");
        assertThat(configs.outcome(1, "edit broker - set:log.retention.hours=2").message())
                .endsWith("Set log.retention.ms instead.");
        assertThat(configs.outcome(1, "edit broker - set:retention.ms=2").message())
                .endsWith("The nearest is log.retention.ms.");
        assertThat(configs.outcome(1, "edit broker 1 set:ssl.key.password=hunter2")
                        .message())
                .contains("ssl.key.password")
                .doesNotContain("hunter2");
        assertThat(configs.outcome(1, "edit logger 1 set:root=INFO").message())
                .contains("that program's logging configuration");
    }

    @Test
    void whatKafkaStoredIsWithheldAndKeptUntilItIsDeleted() {
        // Afterwards, because a broker that finds a stored password does not start.
        start();
        cluster.zooKeeper.put("/config/brokers/1", """
                {"version":1,"config":{"listener.name.a.ssl.key.password":"hunter2"}}""");

        configs.alter(1, "edit broker 1 set:log.roll.ms=5");

        assertThat(configs.call(1, "describe broker 1"))
                .contains("ssl.key.password=null DYNAMIC_BROKER sensitive")
                .doesNotContain("hunter2");
        assertThat(cluster.zooKeeper.text("/config/brokers/1").orElseThrow()).contains("hunter2");
        configs.alter(1, "edit broker 1 delete:listener.name.a.ssl.key.password");
        assertThat(configs.call(1, "describe broker 1")).doesNotContain("listener.name.a.");
    }

    @Test
    void anAppendStartsFromTheInheritedList() {
        cluster.with("log.cleanup.policy", "compact");
        start();

        configs.alter(1, "edit topic t append:cleanup.policy=compact");

        assertThat(configs.value(1, "topic t cleanup.policy")).isEqualTo("compact TOPIC");
    }

    @Test
    void aListCannotGrowTooLongToDescribe() {
        start();
        String append = "edit topic t append:leader.replication.throttled.replicas=";

        configs.alter(1, append + replicasOn(1));

        assertThat(configs.outcome(1, append + replicasOn(2)).message()).contains("past 32767 bytes");
        assertThat(configs.value(1, "topic t leader.replication.throttled.replicas"))
                .isEqualTo(replicasOn(1) + " TOPIC");
    }

    @Test
    void logLevelsChangeTogetherOrNotAtAll() {
        cluster.with(loggers);
        start();

        assertThat(configs.call(1, "edit logger 1 set:io.rookery=TRACE set:root=LOUD"))
                .isEqualTo("INVALID_CONFIG");
        configs.alter(1, "edit? logger 1 set:io.rookery=TRACE");
        assertThat(loggers.levels()).containsEntry("io.rookery", Level.INFO);

        configs.alter(1, "edit logger 1 set:root=WARN delete:io.rookery");
        assertThat(loggers.levels()).containsEntry("io.rookery", Level.WARN);
    }

    private static String replicasOn(int broker) {
        return IntStream.range(0, 3000)
                .mapToObj(partition -> partition + ":" + broker)
                .collect(Collectors.joining(","));
    }

    private DescribeConfigsResponse.Config only(DescribeConfigsRequest request, int version) {
        return configs.client()
                .call(1, request, version)
                .results()
                .get(0)
                .configs()
                .get(0);
    }
}
