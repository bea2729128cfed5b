package io.rookery.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.it.harness.Child;
import io.rookery.it.harness.Patience;
import io.rookery.it.harness.ProcessCluster;
import io.rookery.it.harness.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The manual's three examples. Both clients write before, between and after kills of the sources' leader and of the
 * targets' leader, and then each reads what both wrote.
 */
class RoutesIT {
    private static final int SOURCE_LEADER = 1;
    private static final int SURVIVOR = 2;
    private static final int TARGET_LEADER = 3;
    private static final int DELAY_MILLIS = 3000;
    private static final int TTL_MILLIS = 2000;

    private static final List<String> ORDERS = new ArrayList<>();
    private static final List<String> LASTING_OFFERS = new ArrayList<>();
    private static final Map<String, Long> SENT_AT_MILLIS = new HashMap<>();

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    static Path folder;

    private static ProcessCluster cluster;
    private static KafkaProducer<String, String> producer;
    private static long allExpiredMillis;

    private record Read(String value, long timestamp) {}

    enum StockClient {
        JAVA {
            @Override
            void write(String topic, String header, String text, List<String> values) throws Exception {
                for (String value : values) {
                    var record = new ProducerRecord<String, String>(topic, value);
                    record.headers().add(header, text.getBytes(UTF_8));
                    producer.send(record).get();
                }
            }

            @Override
            List<Read> readToEnd(String topic) {
                var partition = new TopicPartition(topic, 0);
                Map<String, Object> settings =
                        Map.of("bootstrap.servers", cluster.address(SURVIVOR), "auto.offset.reset", "earliest");
                try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
                    consumer.assign(List.of(partition));
                    long end = consumer.endOffsets(List.of(partition), Patience.LIMIT)
                            .get(partition);
                    List<Read> found = new ArrayList<>();
                    Patience.waitFor("the end of " + topic).pollInSameThread().until(() -> {
                        consumer.poll(Duration.ofMillis(100))
                                .forEach(record -> found.add(new Read(record.value(), record.timestamp())));
                        return consumer.position(partition) >= end;
                    });
                    return found;
                }
            }
        },
        KCAT {
            @Override
            void write(String topic, String header, String text, List<String> values) throws IOException {
                kcat("-P", "-t", topic, "-H", header + "=" + text)
                        .feed(String.join("\n", values).getBytes(UTF_8))
                        .result();
            }

            @Override
            List<Read> readToEnd(String topic) throws IOException {
                return kcat("-C", "-t", topic, "-e", "-f", "%s %T\\n")
                        .result()
                        .lines()
                        .map(line -> line.split(" "))
                        .map(fields -> new Read(fields[0], Long.parseLong(fields[1])))
                        .toList();
            }
        };

        abstract void write(String topic, String header, String text, List<String> values) throws Exception;

        abstract List<Read> readToEnd(String topic) throws IOException;
    }

    @BeforeAll
    static void writeThroughKills() throws Exception {
        cluster = new ProcessCluster(folder);
        cluster.configure(id -> "rookery.progress.topic.num.partitions=3\n");
        cluster.start();
        createTopics();
        addRoute("europe", "orders-eu", "--where", "region = 'eu'");
        addRoute("timeouts", "unpaid-checks", "--delay", DELAY_MILLIS + "ms");
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", cluster.bootstrapServers()),
                new StringSerializer(),
                new StringSerializer());

        write("first");
        killLeaderOf("orders", SOURCE_LEADER);
        cluster.start(SOURCE_LEADER);
        write("second");
        cluster.waitFor("every replica to be in sync")
                .until(() -> cluster
                        .admin()
                        .describeTopics(List.of("orders", "offers", "orders-eu", "unpaid-checks", "__rookery_progress"))
                        .allTopicNames()
                        .get()
                        .values()
                        .stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .allMatch(partition -> partition.isr().size() == 3));
        write("third");
        killLeaderOf("unpaid-checks", TARGET_LEADER);
        write("fourth");
        cluster.waitFor("the routes to owe nothing")
                .until(() -> cluster.children()
                                .rookery("route", "list", "--json", "--bootstrap-server", cluster.address(SURVIVOR))
                                .result()
                                .matches("(?s)(.*\"waiting\":0,\"unread\":0.*){2}")
                        && StockClient.JAVA.readToEnd("unpaid-checks").size() >= ORDERS.size());
    }

    @AfterAll
    static void stop() {
        try (ProcessCluster started = cluster) {
            if (producer != null) {
                producer.close(Duration.ZERO);
            }
            started.assertNoBrokerHasExited();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFilterPassesEachMatchingRecordOnceAndInOrder(StockClient client) throws IOException {
        assertThat(client.readToEnd("orders-eu"))
                .extracting(Read::value)
                .isEqualTo(
                        ORDERS.stream().filter(value -> value.contains("-eu-")).toList());
    }

    @ParameterizedTest
    @EnumSource
    void aDelayedRecordComesOnceAndNotEarly(StockClient client) throws IOException {
        List<Read> copies = client.readToEnd("unpaid-checks");

        assertThat(copies).extracting(Read::value).isEqualTo(ORDERS);
        assertThat(copies)
                .allSatisfy(copy -> assertThat(copy.timestamp())
                        .isGreaterThanOrEqualTo(SENT_AT_MILLIS.get(copy.value()) + DELAY_MILLIS));
    }

    @ParameterizedTest
    @EnumSource
    void aConsumerPassesExpiredRecordsAndReachesTheEnd(StockClient client) throws IOException {
        Patience.waitFor("the offers to expire").until(() -> System.currentTimeMillis() > allExpiredMillis);

        assertThat(client.readToEnd("offers")).extracting(Read::value).isEqualTo(LASTING_OFFERS);
    }

    // With the time of the append, the target's leader itself says when each copy came.
    private static void createTopics() throws Exception {
        Map<Integer, List<Integer>> sources = Map.of(0, List.of(SOURCE_LEADER, SURVIVOR, TARGET_LEADER));
        Map<Integer, List<Integer>> targets = Map.of(0, List.of(TARGET_LEADER, SURVIVOR, SOURCE_LEADER));
        List<NewTopic> topics = List.of(
                new NewTopic("orders", sources),
                new NewTopic("offers", sources).configs(Map.of("rookery.record.ttl.enable", "true")),
                new NewTopic("orders-eu", targets),
                new NewTopic("unpaid-checks", targets).configs(Map.of("message.timestamp.type", "LogAppendTime")));
        cluster.waitFor("the topics").until(() -> {
            var known = cluster.admin().listTopics().names().get();
            cluster.admin()
                    .createTopics(topics.stream()
                            .filter(topic -> !known.contains(topic.name()))
                            .toList())
                    .all()
                    .get();
            return known.size() == topics.size();
        });
    }

    private static void addRoute(String name, String target, String option, String value) throws IOException {
        cluster.children()
                .rookery(
                        "route",
                        "add",
                        name,
                        "--from",
                        "orders",
                        "--to",
                        target,
                        option,
                        value,
                        "--bootstrap-server",
                        cluster.address(SURVIVOR))
                .result();
    }

    private static void killLeaderOf(String topic, int leader) throws Exception {
        assertThat(cluster.partitions(topic).get(0).leader().id()).isEqualTo(leader);
        cluster.kill(leader);
        // kcat's producer is not idempotent, so it must not be left to retry a write that may have arrived.
        cluster.waitFor("a new leader of " + topic)
                .until(() -> cluster.partitions(topic).get(0).leader().id() != leader);
    }

    // The orders come last, so that their copies are on their way or waiting at the kill that follows.
    private static void write(String phase) throws Exception {
        List<StockClient> clients =
                Programs.find("kcat").isPresent() ? List.of(StockClient.values()) : List.of(StockClient.JAVA);
        for (StockClient client : clients) {
            LASTING_OFFERS.add(client + "-" + phase);
            client.write("offers", "rookery-ttl-ms", "3600000", List.of(client + "-" + phase));
            client.write("offers", "rookery-ttl-ms", String.valueOf(TTL_MILLIS), List.of("brief"));
        }
        allExpiredMillis = System.currentTimeMillis() + TTL_MILLIS;
        for (StockClient client : clients) {
            for (String region : List.of("us", "eu")) {
                List<String> values = Stream.of(1, 2, 3)
                        .map(number -> "%s-%s-%s-%d".formatted(client, phase, region, number))
                        .toList();
                values.forEach(value -> SENT_AT_MILLIS.put(value, System.currentTimeMillis()));
                ORDERS.addAll(values);
                client.write("orders", "region", region, values);
            }
        }
    }

    private static Child kcat(String... options) throws IOException {
        return cluster.children()
                .start(
                        "kcat",
                        Stream.concat(
                                        Stream.of(
                                                Programs.require("kcat"), "-b", cluster.address(SURVIVOR), "-m", "60"),
                                        Stream.of(options))
                                .toArray(String[]::new));
    }
}
