package io.rookery.it;

import static io.rookery.it.harness.Patience.waitFor;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.broker.BrokerServer;
import io.rookery.broker.embedded.LocalBroker;
import io.rookery.broker.embedded.LocalCluster;
import io.rookery.it.harness.CommittedReader;
import io.rookery.it.harness.Patience;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka Streams joins orders with their payments, and counts the sales of each shop and minute, exactly once. */
class StreamsIT {
    private static final int BROKERS = 3;
    private static final int ORDERS_PER_ROUND = 200;
    private static final int ORDERS = (BROKERS + 1) * ORDERS_PER_ROUND;
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final Duration GRACE = Duration.ofHours(1);

    private final Instant opening = Instant.now().truncatedTo(ChronoUnit.MINUTES);
    private final Map<String, LocalBroker> victimsByOrder = new ConcurrentHashMap<>();
    private final Path folder;
    private final LocalCluster cluster;
    private final Admin admin;
    private final KafkaProducer<String, String> producer;

    StreamsIT(@TempDir Path folder) {
        this.folder = folder;
        cluster = LocalCluster.start(
                folder.resolve("cluster"),
                BROKERS,
                LocalCluster.FREE_PORTS,
                Map.of(
                        "group.initial.rebalance.delay.ms", "0",
                        "offsets.topic.num.partitions", "1",
                        "transaction.state.log.num.partitions", "1"));
        Map<String, Object> settings = Map.of("bootstrap.servers", cluster.bootstrapServers());
        admin = Admin.create(settings);
        producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    @AfterEach
    void close() {
        producer.close();
        admin.close();
        cluster.close();
    }

    @Test
    void aJoinAndAWindowedCountStayExactThroughKillsAndTheLossOfTheirState() throws Exception {
        createTopics("orders", "payments", "sales", "counts");
        IntStream.range(0, ORDERS).forEach(order -> send("orders", order, shop(order)));

        try (var sales = new CommittedReader(cluster.bootstrapServers(), "sales");
                var counts = new CommittedReader(cluster.bootstrapServers(), "counts")) {
            KafkaStreams first = start("first-disk");
            try {
                for (int round = 0; round < BROKERS; round++) {
                    LocalBroker victim = cluster.brokers().get(round);
                    victimsByOrder.put(String.valueOf(round * ORDERS_PER_ROUND + ORDERS_PER_ROUND / 2), victim);
                    pay(round, counts);
                    assertThat(victim.isRunning()).isFalse();
                    victim.start();
                    awaitReplicas();
                }
            } finally {
                stop(first);
            }

            // The input so far is consumed, so only the changelogs still know the unpaid orders and the counts.
            KafkaStreams second = start("empty-disk");
            try {
                pay(BROKERS, counts);
            } finally {
                stop(second);
            }

            assertThat(sales.all())
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, ORDERS)
                            .mapToObj(order -> shop(order) + " sold " + order)
                            .toList());
            assertThat(byWindow(counts.all())).isEqualTo(byWindow(everyStepOfEveryCount()));
        }
    }

    private Topology topology() {
        var builder = new StreamsBuilder();
        KStream<String, String> orders = builder.stream("orders");
        KStream<String, String> payments = builder.stream("payments");
        KStream<String, String> shopsByOrder =
                orders.join(payments, (shop, payment) -> shop, JoinWindows.ofTimeDifferenceAndGrace(WINDOW, GRACE));
        shopsByOrder.mapValues((order, shop) -> shop + " sold " + order).to("sales");
        shopsByOrder
                .peek((order, shop) -> killVictimOf(order))
                .groupBy((order, shop) -> shop)
                .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, GRACE))
                .count()
                .toStream(
                        (window, count) -> window.key() + "@" + window.window().startTime())
                .mapValues((window, count) -> window + "=" + count)
                .to("counts");
        return builder.build();
    }

    /** Runs on the stream thread, so that the broker dies in the middle of a transaction. */
    private void killVictimOf(String order) {
        LocalBroker victim = victimsByOrder.remove(order);
        if (victim != null) {
            victim.end(BrokerServer::kill);
        }
    }

    private KafkaStreams start(String stateFolder) {
        var settings = new Properties();
        settings.put("application.id", "shops");
        settings.put("bootstrap.servers", cluster.bootstrapServers());
        settings.put("processing.guarantee", "exactly_once_v2");
        settings.put("state.dir", folder.resolve(stateFolder).toString());
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        settings.put("transaction.timeout.ms", (int) Patience.LIMIT.toMillis());
        // Every step of a count is written, and at once, so the brokers hold a part of the open transaction.
        settings.put("statestore.cache.max.bytes", 0);
        settings.put("linger.ms", 0);
        // The default would never delete repartitioned records in so short a life.
        settings.put("repartition.purge.interval.ms", 100);
        var streams = new KafkaStreams(topology(), settings);
        streams.start();
        return streams;
    }

    /** By default it would stay in the group, and its successor would wait for its session to end. */
    private static void stop(KafkaStreams streams) {
        streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    private void pay(int round, CommittedReader counts) {
        int end = (round + 1) * ORDERS_PER_ROUND;
        IntStream.range(end - ORDERS_PER_ROUND, end).forEach(order -> send("payments", order, "paid"));
        counts.awaitAtLeast(end);
    }

    private void send(String topic, int order, String value) {
        producer.send(new ProducerRecord<>(topic, null, minute(order).toEpochMilli(), String.valueOf(order), value));
    }

    private static String shop(int order) {
        return "shop-" + order % 7;
    }

    /** Each round adds to every window. */
    private Instant minute(int order) {
        return opening.plus(WINDOW.multipliedBy(order % 3));
    }

    private List<String> everyStepOfEveryCount() {
        Map<String, Integer> counts = new HashMap<>();
        List<String> steps = new ArrayList<>();
        for (int order = 0; order < ORDERS; order++) {
            String window = shop(order) + "@" + minute(order);
            steps.add(window + "=" + counts.merge(window, 1, Integer::sum));
        }
        return steps;
    }

    private static Map<String, List<String>> byWindow(List<String> steps) {
        return steps.stream().collect(groupingBy(step -> step.substring(0, step.indexOf('='))));
    }

    private void createTopics(String... names) throws Exception {
        admin.createTopics(Stream.of(names)
                        .map(name -> new NewTopic(name, BROKERS, (short) BROKERS))
                        .toList())
                .all()
                .get();
        awaitReplicas();
    }

    private void awaitReplicas() {
        waitFor("all replicas").ignoreExceptions().untilAsserted(() -> {
            var names = admin.listTopics(new ListTopicsOptions().listInternal(true))
                    .names()
                    .get();
            assertThat(admin.describeTopics(names).allTopicNames().get().values())
                    .isNotEmpty()
                    .flatMap(TopicDescription::partitions)
                    .allMatch(partition -> partition.isr().size() == BROKERS);
        });
    }
}
