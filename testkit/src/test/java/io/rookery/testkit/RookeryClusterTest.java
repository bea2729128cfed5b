package io.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RookeryClusterTest {
    @Test
    void startsWithItsTopicsAndSettings() throws Exception {
        var builder = RookeryCluster.builder()
                .brokers(3)
                .topic("orders", 4, Map.of("cleanup.policy", "compact"))
                .setting("message.max.bytes", "5000");
        try (var cluster = builder.start();
                Admin admin = new Clients(cluster.bootstrapServers()).admin()) {
            var orders = new ConfigResource(ConfigResource.Type.TOPIC, "orders");
            Config config = admin.describeConfigs(List.of(orders)).all().get().get(orders);

            assertThat(new Clients(cluster.bootstrapServers())
                            .describe("orders")
                            .partitions())
                    .hasSize(4)
                    .allSatisfy(
                            partition -> assertThat(partition.isr()).hasSize(3).contains(partition.leader()));
            assertThat(config.get("cleanup.policy").value()).isEqualTo("compact");
            assertThat(config.get("max.message.bytes").value()).isEqualTo("5000");
            assertThat(config.get("min.insync.replicas").value()).isEqualTo("2");
        }
    }

    @Test
    void aQueueHandsOutEarlierJobsAndKeepsItsDeadLetters() throws Exception {
        try (var cluster = RookeryCluster.builder()
                .queue("emails", 1, Map.of("share.delivery.count.limit", "2"))
                .start()) {
            var clients = new Clients(cluster.bootstrapServers());
            clients.produce("emails", "bounces");
            Map<String, Object> settings = Map.of(
                    "bootstrap.servers",
                    cluster.bootstrapServers(),
                    "group.id",
                    "emails",
                    "share.acknowledgement.mode",
                    "explicit",
                    "fetch.max.wait.ms",
                    10);
            List<String> attempts = new ArrayList<>();
            try (var worker = new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
                worker.subscribe(List.of("emails"));
                await().atMost(Duration.ofSeconds(60)).pollInSameThread().until(() -> {
                    worker.poll(Duration.ofMillis(100)).forEach(job -> {
                        attempts.add(job.value());
                        worker.acknowledge(job, AcknowledgeType.RELEASE);
                    });
                    return attempts.size() == 2;
                });
            }

            assertThat(clients.consumeAsGroup("dlq.emails", 1)).containsExactly("bounces");
        }
    }

    @Test
    void aQueueWithABadSettingIsRefused() {
        assertThatThrownBy(
                        RookeryCluster.builder().queue("emails", 1, Map.of("rookery.share.filter", "region ="))::start)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("Queue 'emails' was refused with INVALID_CONFIG");
    }

    @Test
    void eachBrokerCanBeKilledInTurnWithoutWaitingForItsSession() throws Exception {
        var builder = RookeryCluster.builder()
                .brokers(3)
                .topic("orders", 1)
                .setting("zookeeper.session.timeout.ms", "600000");
        try (var cluster = builder.start()) {
            String servers = cluster.bootstrapServers();
            var clients = new Clients(servers);
            for (int id = 1; id <= 3; id++) {
                cluster.killBroker(id);
                clients.produce("orders", "without " + id);
                cluster.restartBroker(id);
                await().atMost(Duration.ofSeconds(60))
                        .until(() -> clients.describe("orders")
                                        .partitions()
                                        .get(0)
                                        .isr()
                                        .size()
                                == 3);
            }

            assertThat(cluster.bootstrapServers()).isEqualTo(servers);
            assertThat(clients.consumeAsGroup("orders", 3)).containsExactly("without 1", "without 2", "without 3");
        }
    }

    @Test
    void aStoppedLeaderHasHandedOver() throws Exception {
        try (var cluster =
                RookeryCluster.builder().brokers(3).topic("orders", 1).start()) {
            var clients = new Clients(cluster.bootstrapServers());
            int leader = clients.describe("orders").partitions().get(0).leader().id();

            cluster.stopBroker(leader);

            assertThat(clients.produce("orders", "first")).isZero();
            assertThat(clients.describe("orders").partitions().get(0).leader().id())
                    .isNotEqualTo(leader);
        }
    }

    @Test
    void aLoneBrokerKeepsItsRecordsThroughAKillAndARestart() throws Exception {
        try (var cluster = RookeryCluster.builder().topic("orders", 1).start()) {
            var clients = new Clients(cluster.bootstrapServers());
            clients.produce("orders", "before the kill");
            cluster.killBroker(1);
            cluster.restartBroker(1);
            clients.produce("orders", "before the restart");
            cluster.restartBroker(1);

            assertThat(clients.consumeAsGroup("orders", 2)).containsExactly("before the kill", "before the restart");
        }
    }

    @Test
    void refusesWhatABrokerCannotDo() {
        RookeryCluster cluster = RookeryCluster.builder().start();
        try (cluster) {
            cluster.stopBroker(1);
            assertThatThrownBy(() -> cluster.killBroker(1))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("not running");
            assertThatThrownBy(() -> cluster.stopBroker(0))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("from 1 to 1");
        }
        cluster.close();
        assertThatThrownBy(() -> cluster.restartBroker(1))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("closed");
    }

    @ParameterizedTest
    @CsvSource({"num.partition, 3, num.partitions", "num.partitions, many, many", "log.dirs, data, sets log.dirs itself"
    })
    void refusesASettingThatWouldNotWork(String name, String value, String explanation) {
        assertThatThrownBy(RookeryCluster.builder().setting(name, value)::start)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(explanation);
    }

    @Test
    void refusesEmptyClustersAndTopics() {
        assertThatThrownBy(() -> RookeryCluster.builder().brokers(0)).hasMessageContaining("at least 1 broker");
        assertThatThrownBy(() -> RookeryCluster.builder().topic("orders", 0))
                .hasMessageContaining("at least 1 partition");
    }
}
