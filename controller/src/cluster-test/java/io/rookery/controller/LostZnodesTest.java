package io.rookery.controller;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.rookery.log.stray.StrayLog;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Single znodes are lost or edited by hand, and no record goes with them. */
class LostZnodesTest {
    private static final String TOPIC = "/brokers/topics/orders";
    private static final String STATE = TOPIC + "/partitions/0/state";
    private static final String SETTINGS = "/config/topics/orders";
    private static final long MINUTE = 60_000;

    private final SimulatedCluster cluster = new SimulatedCluster(5)
            .with("log.initial.task.delay.ms", 0)
            .with("log.retention.check.interval.ms", 1000)
            .with("log.retention.ms", MINUTE)
            .with("log.segment.delete.delay.ms", 0)
            .start(4, 1, 2, 3);
    private final SimulatedClient client = cluster.newClient();
    private final TopicPartition orders = client.create("orders", List.of(1, 2, 3), "retention.ms=-1");

    @BeforeEach
    void writeOldRecords() {
        assertThat(client.produce(1, orders, ALL, "a")).isEqualTo("NONE@0");
        assertThat(client.produce(1, orders, ALL, "b")).isEqualTo("NONE@1");
        cluster.simulation.runFor(2 * MINUTE);
    }

    @Test
    void topicWithoutAnIdGetsThatOfItsLogsThoughAllItsReplicasWereDown() {
        String before = cluster.zooKeeper.text(TOPIC).orElseThrow();
        stopAll();
        cluster.zooKeeper.put(TOPIC, "{\"version\":1,\"partitions\":{\"0\":[1,2,3]}}");

        cluster.start(4).simulation.runFor(5000);
        assertThat(cluster.zooKeeper.text(TOPIC).orElseThrow()).doesNotContain("topic_id");
        cluster.start(1, 2, 3).awaitIsr(orders, 1, 2, 3);

        assertThat(cluster.zooKeeper.text(TOPIC)).contains(before);
        assertServes("a", "b");
        assertThat(strays(1, 2, 3)).isEmpty();
    }

    @Test
    void topicThatIsCreatedAgainAfterItsNodeWasDeletedLeavesTheOldRecordsAside() {
        List.of(1, 2, 3).forEach(cluster::stop);
        cluster.settle();
        cluster.zooKeeper.delete(TOPIC);
        cluster.simulation.runFor(100);
        client.send(
                4,
                CreateTopicsRequest.builder()
                        .topics(List.of(
                                ControllerClient.topic("orders", "0=1,2,3").build()))
                        .build(),
                7);
        cluster.simulation.runFor(100);

        cluster.start(1, 2, 3).simulation.runFor(10 * MINUTE);

        assertServes();
        assertEachBrokerKeepsAside("a", "b");
    }

    @Test
    void orderToDeleteTheNewTopicSparesTheLogOfTheOldOne() {
        cluster.stop(1);
        cluster.zooKeeper.delete(TOPIC);
        cluster.simulation.runFor(100);
        var controller = new ControllerClient(client, 4);
        controller.create(ControllerClient.topic("orders", "0=2,3,1"));
        controller.delete("orders");

        cluster.start(1).runUntil(() -> cluster.zooKeeper.text(TOPIC).isEmpty());

        assertEachBrokerKeepsAside("a", "b");
    }

    @Test
    void logsComeBackWhenTheNodeDoes() {
        String node = cluster.zooKeeper.text(TOPIC).orElseThrow();
        cluster.zooKeeper.delete(TOPIC);
        cluster.simulation.runFor(30 * MINUTE);
        assertEachBrokerKeepsAside("a", "b");
        cluster.stop(1);
        cluster.start(1);

        cluster.zooKeeper.put(TOPIC, node);

        cluster.runUntil(() -> cluster.leader(orders) > 0);
        cluster.awaitIsr(orders, 1, 2, 3);
        assertServes("a", "b");
        assertThat(strays(1, 2, 3)).isEmpty();
    }

    @Test
    void onlyADeletionDropsTheGroupsOffsets() {
        List<String> deleted = new ArrayList<>();
        cluster.metrics(1).metadata().onTopicsDeleted(deleted::addAll);
        client.create("refunds", List.of(1, 2, 3));

        cluster.zooKeeper.delete(TOPIC);
        cluster.simulation.runFor(100);
        client.create("orders", List.of(1, 2, 3));
        new ControllerClient(client, 4).delete("refunds");

        assertThat(deleted).containsExactly("refunds");
    }

    @Test
    void partitionThatIsEditedOutOfItsTopicIsSetAside() {
        new ControllerClient(client, 4).grow(ControllerClient.growth("orders", 2, "1,2,3"));
        assertThat(client.produce(1, new TopicPartition("orders", 1), ALL, "c")).isEqualTo("NONE@0");
        stopAll();
        cluster.zooKeeper.put(TOPIC, cluster.zooKeeper.text(TOPIC).orElseThrow().replace(",\"1\":[1,2,3]", ""));

        cluster.start(4, 1, 2, 3).awaitIsr(orders, 1, 2, 3);

        assertServes("a", "b");
        assertEachBrokerKeepsAside("c");
    }

    @Test
    void deletionThatWasFinishedByHandStillFreesTheDiskOfABrokerThatWasAway() {
        cluster.stop(1);
        new ControllerClient(client, 4).delete("orders");
        List.of(TOPIC, SETTINGS, "/admin/delete_topics/orders").forEach(cluster.zooKeeper::delete);

        cluster.start(1).simulation.runFor(1000);

        assertThat(cluster.metrics(1).logs().partitions()).isEmpty();
        assertThat(strays(1, 2, 3)).isEmpty();
        List.of(1, 2, 3)
                .forEach(broker -> assertThat(cluster.zooKeeper.children("/rookery/removals/" + broker))
                        .isEmpty());
    }

    @Test
    void moveThatLeftNoRecordSetsTheLogAside() {
        cluster.stop(1);
        new ControllerClient(client, 4).move("orders", 0, "2,3");
        cluster.zooKeeper.delete("/rookery/removals");

        cluster.start(1).simulation.runFor(1000);

        assertThat(strays(1))
                .singleElement()
                .satisfies(stray -> assertThat(valuesIn(1, stray)).containsExactly("a", "b"));
    }

    @Test
    void recordOfAMoveDoesNotOutliveTheReplicasReturn() {
        String before = cluster.zooKeeper.text(TOPIC).orElseThrow();
        cluster.stop(1);
        new ControllerClient(client, 4).move("orders", 0, "2,3");
        cluster.zooKeeper.put(TOPIC, before);
        stopAll();
        cluster.start(4, 2, 3, 1).awaitIsr(orders, 1, 2, 3);

        cluster.zooKeeper.delete(TOPIC);
        cluster.simulation.runFor(1000);

        assertEachBrokerKeepsAside("a", "b");
    }

    @Test
    void topicWithoutSettingsKeepsEverything() {
        cluster.zooKeeper.delete(SETTINGS);
        cluster.zooKeeper.put(
                "/config/changes/config_change_9999999999", "{\"version\":2,\"entity_path\":\"topics/orders\"}");
        cluster.stop(3);
        cluster.start(3).simulation.runFor(5 * MINUTE);
        new StorageClient(cluster).setOnTopic("orders", "max.message.bytes", "5000");
        cluster.simulation.runFor(5 * MINUTE);

        List.of(1, 2, 3)
                .forEach(broker -> assertThat(cluster.logOn(broker, orders)).containsExactly("a", "b"));
    }

    @Test
    void clusterWhoseStoredRetentionIsLostKeepsEverything() {
        new StorageClient(cluster).setOnBrokers("log.retention.ms", -1);
        TopicPartition plain = client.create("plain", List.of(1, 2, 3));
        client.produce(1, plain, ALL, "kept");
        stopAll();
        cluster.zooKeeper.delete("/config/brokers/<default>");

        cluster.start(4, 1, 2, 3).simulation.runFor(5 * MINUTE);
        new StorageClient(cluster).setOnBrokers("message.max.bytes", 5000);
        cluster.simulation.runFor(5 * MINUTE);
        assertThat(cluster.logOn(1, plain)).containsExactly("kept");

        new StorageClient(cluster).setOnBrokers("log.retention.ms", MINUTE);
        cluster.simulation.runFor(5 * MINUTE);
        assertThat(cluster.logOn(1, plain))
                .as("while the lost policy may have been compact")
                .containsExactly("kept");

        new ConfigClient(cluster).alter(1, "edit broker - set:log.cleanup.policy=delete");
        cluster.runUntil(() -> cluster.logOn(1, plain).isEmpty());
    }

    @Test
    void controllerPutsBackAStateThatItKnows() {
        int epoch = cluster.state(orders).path("leader_epoch").asInt();
        cluster.zooKeeper.delete(STATE);

        cluster.stop(1);

        assertThat(cluster.isr(orders)).containsOnly(2, 3);
        assertThat(cluster.state(orders).path("leader_epoch").asInt()).isGreaterThan(epoch);
        cluster.start(1).awaitIsr(orders, 1, 2, 3);
        assertServes("a", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {STATE, TOPIC + "/partitions/0", TOPIC + "/partitions"})
    void lostStateLetsNoShortLogLeadAndNoEpochGoBack(String lost) {
        cluster.stop(2);
        cluster.runUntil(() -> !cluster.isr(orders).contains(2));
        assertThat(client.produce(1, orders, ALL, "c")).isEqualTo("NONE@2");
        List.of(1, 3, 4).forEach(cluster::stop);
        int epoch = cluster.state(orders).path("leader_epoch").asInt();
        cluster.zooKeeper.delete(lost);
        cluster.replaceDisk(1);

        cluster.start(4, 2, 1).simulation.runFor(5000);
        assertThat(cluster.leader(orders)).isEqualTo(-1);
        cluster.start(3).awaitLeader(orders, 3);

        assertThat(cluster.state(orders).path("leader_epoch").asInt()).isGreaterThan(epoch);
        cluster.awaitIsr(orders, 1, 2, 3);
        assertServes("a", "b", "c");
        assertThat(strays(1, 2, 3)).isEmpty();
    }

    @Test
    void aTopicThatHasLostOneStateStartsNoOtherPartitionOnAnEmptyDisk() {
        new ControllerClient(client, 4).create(ControllerClient.topic("pairs", "0=1,2", "1=2,3"));
        var second = new TopicPartition("pairs", 1);
        cluster.awaitLeader(second, 2);
        assertThat(client.produce(2, second, ALL, "kept")).isEqualTo("NONE@0");
        stopAll();
        cluster.zooKeeper.delete("/brokers/topics/pairs/partitions");
        cluster.replaceDisk(2);

        cluster.start(1, 2);
        cluster.simulation.runFor(5000);
        assertThat(cluster.leader(second)).isEqualTo(-1);

        cluster.start(3).awaitIsr(second, 2, 3);
        assertThat(cluster.logOn(2, second)).containsExactly("kept");
    }

    @Test
    void anEmptyPartitionThatLosesItsStateTwiceRepeatsNoEpoch() {
        TopicPartition empty = client.create("empty", List.of(1));
        int before = -1;
        for (int loss = 0; loss < 2; loss++) {
            stopAll();
            cluster.zooKeeper.delete("/brokers/topics/empty/partitions/0/state");
            cluster.replaceDisk(1);
            cluster.start(4, 1, 2, 3).awaitLeader(empty, 1);

            int epoch = cluster.state(empty).path("leader_epoch").asInt();
            assertThat(epoch).isGreaterThan(before);
            before = epoch;
        }
    }

    @Test
    void followersKeepWhatAnEmptyLeaderMakesThemCut() {
        stopAll();
        cluster.replaceDisk(1);
        cluster.zooKeeper.put(
                STATE, "{\"version\":1,\"leader\":1,\"leader_epoch\":50,\"controller_epoch\":1,\"isr\":[1]}");

        cluster.start(4, 1, 2, 3).awaitIsr(orders, 1, 2, 3);

        assertServes();
        for (int follower : List.of(2, 3)) {
            assertThat(strays(follower)).singleElement().satisfies(stray -> {
                assertThat(stray.cause()).isEqualTo(StrayLog.Cause.TRUNCATED);
                assertThat(valuesIn(follower, stray)).containsExactly("a", "b");
            });
        }
        new ControllerClient(client, 4).delete("orders");
        cluster.runUntil(() -> strays(2, 3).isEmpty());
    }

    private void stopAll() {
        cluster.running().forEach(cluster::stop);
    }

    @Test
    void topicThatLostItsSettingsIsNotCleanedUntilItHasAPolicyAgain() {
        cluster.zooKeeper.delete(SETTINGS);

        new ConfigClient(cluster).alter(1, "edit topic orders set:retention.ms=1000");
        cluster.simulation.runFor(10 * MINUTE);

        assertServes("a", "b");
    }

    private void assertServes(String... values) {
        cluster.simulation.runFor(1000);
        assertThat(cluster.newClient().read(cluster.leader(orders), orders)).containsExactly(values);
    }

    private void assertEachBrokerKeepsAside(String... values) {
        for (int broker : List.of(1, 2, 3)) {
            assertThat(strays(broker))
                    .singleElement()
                    .satisfies(stray -> assertThat(valuesIn(broker, stray)).containsExactly(values));
        }
    }

    private List<StrayLog> strays(Integer... brokers) {
        return Stream.of(brokers)
                .flatMap(broker -> cluster.metrics(broker).logs().strays().all().stream())
                .toList();
    }

    private List<String> valuesIn(int broker, StrayLog stray) throws IOException {
        Path segment = stray.path().resolve("0".repeat(20) + ".log");
        return TestBatches.values(
                Unpooled.wrappedBuffer(cluster.disk(broker).readAll(segment).orElseThrow()));
    }
}
