package io.rookery.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.TestBatches;
import io.rookery.runtime.Stages;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a change of settings does to a running cluster. */
class ChangingSettingsTest {
    private static final String LARGE = "x".repeat(500);

    private final SimulatedCluster cluster = new SimulatedCluster(3);
    private final ConfigClient configs = new ConfigClient(cluster);
    private final SimulatedClient client = configs.client();

    private TopicPartition startWithTopicLedBy2() {
        cluster.start(1, 2, 3);
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        cluster.awaitLeader(orders, 2);
        return orders;
    }

    private String produceLarge(TopicPartition id) {
        cluster.simulation.runFor(100);
        return client.produce(2, id, 1, LARGE);
    }

    @Test
    void eachLayerReachesExistingReplicasAndHidesTheWeakerOnes() {
        TopicPartition orders = startWithTopicLedBy2();

        configs.alter(1, "edit broker - set:message.max.bytes=100");
        assertThat(produceLarge(orders)).startsWith("MESSAGE_TOO_LARGE");
        configs.alter(2, "edit broker 2 set:message.max.bytes=1000");
        assertThat(produceLarge(orders)).startsWith("NONE");
        configs.alter(3, "edit topic orders set:max.message.bytes=100");
        assertThat(produceLarge(orders)).startsWith("MESSAGE_TOO_LARGE");
        configs.alter(3, "edit topic orders delete:max.message.bytes");
        assertThat(produceLarge(orders)).startsWith("NONE");
    }

    @Test
    void changesAreStoredAndAnnouncedAsKafkaDoesAndTheNoticesGoAfterAQuarterOfAnHour() {
        cluster.start(1);
        client.create("orders", List.of(1));

        configs.alter(1, "edit topic orders set:retention.ms=5");
        configs.alter(1, "edit broker - set:log.roll.ms=6");

        assertThat(cluster.zooKeeper.text("/config/topics/orders"))
                .contains("{\"version\":1,\"config\":{\"retention.ms\":\"5\"}}");
        assertThat(cluster.zooKeeper.text("/config/brokers/<default>"))
                .contains("{\"version\":1,\"config\":{\"log.roll.ms\":\"6\"}}");
        cluster.simulation.runFor(TimeUnit.MINUTES.toMillis(15));
        assertThat(cluster.zooKeeper.children("/config/changes"))
                .allMatch(name -> name.matches("config_change_\\d{10}"))
                .map(name -> cluster.zooKeeper.text("/config/changes/" + name).orElseThrow())
                .containsExactly(
                        "{\"version\":2,\"entity_path\":\"topics/orders\"}",
                        "{\"version\":2,\"entity_path\":\"brokers/<default>\"}");
        cluster.simulation.runFor(TimeUnit.MINUTES.toMillis(2));
        assertThat(cluster.zooKeeper.children("/config/changes")).isEmpty();
    }

    @Test
    void aStartRespellsWhatKafkaCouldNotReadAndKeepsItsMeaning() {
        cluster.start(1);
        client.create("orders", List.of(1));
        cluster.stop(1);
        String topic = """
                {"version":1,"config":{"cleanup.policy":"%s","leader.replication.throttled.replicas":"%s","vendor":" a,"}}""";
        String defaults = """
                {"version":1,"config":{"log.cleanup.policy":"%s","max.connections.per.ip.overrides":"%s"}}""";
        cluster.zooKeeper.put("/config/topics/orders", topic.formatted("compact,", "0:1, 1:1"));
        cluster.zooKeeper.put("/config/brokers/<default>", defaults.formatted(",", "[::1]:5"));

        cluster.start(1);
        cluster.simulation.runFor(1000);

        assertThat(cluster.zooKeeper.text("/config/topics/orders")).contains(topic.formatted("compact", "0:1,1:1"));
        assertThat(cluster.zooKeeper.text("/config/brokers/<default>")).contains(defaults.formatted("", "::1:5"));
    }

    @Test
    void aSpellingThatIsRefusedNowIsStillRead() {
        startWithTopicLedBy2();

        cluster.zooKeeper.put("/config/topics/orders", "{\"version\":1,\"config\":{\"cleanup.policy\":\"compact,\"}}");

        assertThat(configs.value(1, "topic orders cleanup.policy")).isEqualTo("compact TOPIC");
        configs.alter(1, "edit topic orders set:retention.ms=5");
        assertThat(configs.value(1, "topic orders cleanup.policy")).isEqualTo("compact TOPIC");
    }

    @Test
    void followersKeepCopyingWhileTheirFetchersChangeInNumber() {
        cluster.start(1, 2);
        List<TopicPartition> partitions = IntStream.range(0, 8)
                .mapToObj(index -> client.create("topic-" + index, List.of(1, 2)))
                .toList();
        partitions.forEach(id -> cluster.awaitLeader(id, 1));
        List<Long> connections = new ArrayList<>();

        for (int fetchers : List.of(1, 2, 3, 1)) {
            configs.alter(1, "edit broker - set:num.replica.fetchers=" + fetchers);
            partitions.forEach(id ->
                    assertThat(client.produce(1, id, -1, "with " + fetchers)).startsWith("NONE"));
            cluster.simulation.runFor(1000);
            connections.add(cluster.network.countConnections(SimulatedCluster.host(2)));
        }

        assertThat(connections).map(count -> count - connections.get(0)).containsExactly(0L, 1L, 2L, 0L);
        partitions.forEach(
                id -> assertThat(cluster.logOn(2, id)).containsExactly("with 1", "with 2", "with 3", "with 1"));
    }

    @Test
    void aDefaultMustGoWithTheSettingsOfEveryBroker() {
        cluster.start(1, 2);
        configs.alter(2, "edit broker 2 set:log.cleaner.max.compaction.lag.ms=10");

        assertThat(configs.outcome(1, "edit broker - set:log.cleaner.min.compaction.lag.ms=11")
                        .message())
                .contains("stored for broker 2", "at most max.compaction.lag.ms");
    }

    @Test
    void aBrokerShowsWhatIsStoredEvenBeforeItsNoticeComes() {
        startWithTopicLedBy2();

        cluster.zooKeeper.put("/config/brokers/<default>", "{\"version\":1,\"config\":{\"log.retention.ms\":\"7\"}}");

        assertThat(configs.value(3, "topic orders retention.ms")).isEqualTo("7 DYNAMIC_CLUSTER");
    }

    @Test
    void concurrentEditsDoNotLoseEachOther() {
        startWithTopicLedBy2();

        var edits = IntStream.rangeClosed(1, 3)
                .mapToObj(broker -> configs.start(
                        broker, "edit topic orders append:leader.replication.throttled.replicas=0:" + broker))
                .toList();

        assertThat(cluster.simulation.resultOf(Stages.all(edits))).containsOnly(List.of(ApiError.NONE));
        assertThat(configs.value(1, "topic orders leader.replication.throttled.replicas"))
                .contains("0:1", "0:2", "0:3");
    }

    @Test
    void aWriteWhoseReplyIsLostStillSucceeds() {
        startWithTopicLedBy2();
        cluster.session(1).loseNextReply("/config/topics/orders");

        configs.alter(1, "edit topic orders append:cleanup.policy=compact");

        assertThat(configs.value(2, "topic orders cleanup.policy")).isEqualTo("delete,compact TOPIC");
    }

    @Test
    void aTopicThatGoesDuringAChangeLeavesNoSettingsBehind() {
        cluster.start(1);
        client.create("orders", List.of(1));
        cluster.session(1).beforeWrite(operations -> {
            if (operations.stream().anyMatch(operation -> operation.text().contains("retention.ms"))) {
                cluster.zooKeeper.delete("/brokers/topics/orders");
                cluster.zooKeeper.delete("/config/topics/orders");
            }
        });

        assertThat(configs.call(1, "edit topic orders set:retention.ms=5")).isEqualTo("UNKNOWN_TOPIC_OR_PARTITION");
        assertThat(cluster.zooKeeper.children("/config/topics")).isEmpty();
    }

    @Test
    void aNewSessionAndARestartBothLoadWhatWasNeverAnnounced() {
        cluster.start(2);
        TopicPartition orders = client.create("orders", List.of(2));

        cluster.zooKeeper.put("/config/brokers/2", "{\"version\":1,\"config\":{\"message.max.bytes\":\"100\"}}");
        assertThat(produceLarge(orders)).startsWith("NONE");
        cluster.session(2).expireSession();
        cluster.simulation.runFor(5000);
        assertThat(produceLarge(orders)).startsWith("MESSAGE_TOO_LARGE");

        cluster.stop(2);
        cluster.start(2).awaitLeader(orders, 2);
        assertThat(cluster.newClient().produce(2, orders, 1, LARGE)).startsWith("MESSAGE_TOO_LARGE");
    }

    @Test
    void aClusterDefaultAllowsTheUncleanElectionThatAPartitionWaitsFor() {
        cluster.start(1, 2, 3);
        TopicPartition orders = client.create("orders", List.of(2, 3), "min.insync.replicas=1");
        cluster.stop(3);
        cluster.awaitIsr(orders, 2);
        cluster.stop(2);
        cluster.start(3).simulation.runFor(1000);
        assertThat(cluster.leader(orders)).isEqualTo(-1);

        configs.alter(3, "edit broker - set:unclean.leader.election.enable=true");

        cluster.awaitLeader(orders, 3);
    }

    @Test
    void theCleanerTakesOnItsNewSettings() {
        cluster.with("log.cleaner.backoff.ms", TimeUnit.DAYS.toMillis(30)).start(1);
        TopicPartition table = client.create(
                "table", List.of(1), "cleanup.policy=compact", "segment.bytes=100", "min.insync.replicas=1");
        for (String pair : List.of("a=old", "a=new", "b=last")) {
            client.produce(1, table, 1, TestBatches.keyed(cluster.simulation.wallMillis(), pair));
        }
        cluster.simulation.runFor(60_000);
        assertThat(cluster.logOn(1, table)).containsExactly("old", "new", "last");

        configs.alter(1, "edit broker - set:log.cleaner.backoff.ms=1000 set:log.cleaner.threads=2");
        cluster.simulation.runFor(5000);

        assertThat(cluster.logOn(1, table)).containsExactly("new", "last");
        cluster.stop(1);
    }

    @Test
    void producersAreForgottenByTheNewExpiry() {
        cluster.with("producer.id.expiration.check.interval.ms", 1000).start(1);
        TopicPartition orders = client.create("orders", List.of(1));
        assertThat(client.produce(1, orders, 1, TestBatches.idempotent(7, 0, 0, "once")))
                .isEqualTo("NONE@0");
        cluster.simulation.runFor(5000);
        assertThat(client.produce(1, orders, 1, TestBatches.idempotent(7, 0, 0, "once")))
                .isEqualTo("NONE@0");

        configs.alter(1, "edit broker 1 set:producer.id.expiration.ms=1");
        cluster.simulation.runFor(5000);

        assertThat(client.produce(1, orders, 1, TestBatches.idempotent(7, 0, 0, "once")))
                .isEqualTo("NONE@1");
    }
}
