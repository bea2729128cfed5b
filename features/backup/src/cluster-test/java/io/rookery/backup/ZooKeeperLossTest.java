package io.rookery.backup;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.StopReplicaRequest;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.ZooKeeperStatus;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.GuardedCluster;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ZooKeeper comes back empty, as another cluster's, or from a backup. */
class ZooKeeperLossTest {
    private final SimulatedCluster cluster = new SimulatedCluster(3)
            .with("log.retention.ms", 5000)
            .with("log.initial.task.delay.ms", 0)
            .with("log.retention.check.interval.ms", 500);
    private final SimulatedClient client = cluster.newClient();
    private final Simulation simulation = cluster.simulation;
    private final MemoryZooKeeper zooKeeper = cluster.zooKeeper;
    private TopicPartition ledger;

    @BeforeEach
    void startWithARecord() {
        cluster.start(1, 2, 3);
        ledger = client.create("ledger", List.of(1, 2, 3), "retention.ms=-1");
        assertThat(client.produce(1, ledger, ALL, "first")).isEqualTo("NONE@0");
        simulation.runFor(3000);
    }

    @Test
    void anEmptyZooKeeperIsLeftAloneWhileLeadersServe() throws IOException {
        zooKeeper.wipe();
        simulation.runFor(60_000);

        assertThat(zooKeeper.zxid()).isZero();
        assertThat(client.produce(1, ledger, ALL, "second")).isEqualTo("NONE@1");
        assertThat(client.produce(1, ledger, 1, "third")).isEqualTo("NONE@2");
        assertThat(client.read(1, ledger)).startsWith("first", "second");
        var http = new HttpReader(cluster, 2);
        assertThat(http.get("/health/ready")).startsWith("503 ").contains("has no cluster", "rookery znodes restore");
        assertThat(http.metrics()).containsEntry("rookery_zookeeper_rejected", 1.0);
        assertThat(http.report().at("/source/zooKeeperTrouble").asText()).contains("has no cluster");
    }

    @Test
    void retentionWaitsUntilTheRightZooKeeperIsBack() {
        TopicPartition brief = client.create("brief", List.of(1));
        client.produce(1, brief, ALL, "expires");
        simulation.runFor(1500);
        MemoryZooKeeper.Backup latest = zooKeeper.backUp();

        zooKeeper.wipe();
        simulation.runFor(60_000);
        assertThat(cluster.logOn(1, brief)).containsExactly("expires");

        zooKeeper.rollBackTo(latest, false);
        cluster.runUntil(() -> cluster.logOn(1, brief).isEmpty());
        simulation.runFor(30_000);
        cluster.awaitIsr(ledger, 1, 2, 3);
        assertThat(new HttpReader(cluster, 1).get("/health/ready")).isEqualTo("200 Ready.");
    }

    @Test
    void anotherClustersZooKeeperIsNotJoined() {
        zooKeeper.wipe();
        zooKeeper.put("/cluster/id", "{\"version\":\"1\",\"id\":\"q1Sh-9_ISia_zwGINzRvyQ\"}");
        long zxid = zooKeeper.zxid();
        simulation.runFor(30_000);

        assertThat(zooKeeper.zxid()).isEqualTo(zxid);
        assertThat(cluster.metrics(1).zooKeeperTrouble().get())
                .hasValueSatisfying(reason -> assertThat(reason).contains("another cluster"));
    }

    @ParameterizedTest(name = "zxids go on: {0}")
    @ValueSource(booleans = {false, true})
    void aBackupIsNoticedByRunningAndStartingBrokers(boolean zxidsGoOn) {
        MemoryZooKeeper.Backup backup = zooKeeper.backUp();
        cluster.stop(1);
        cluster.awaitLeader(ledger, 2);
        client.produce(2, ledger, ALL, "second");
        simulation.runFor(2000);

        zooKeeper.rollBackTo(backup, zxidsGoOn);
        simulation.runFor(60_000);

        assertThat(cluster.metrics(3).zooKeeperTrouble().get()).isPresent();
        assertThat(client.produce(2, ledger, ALL, "third")).isEqualTo("NONE@2");
        cluster.stop(3);
        long zxid = zooKeeper.zxid();
        assertThatThrownBy(() -> cluster.start(3)).hasMessageContaining("lacks changes that this broker has seen");
        assertThat(zooKeeper.zxid()).isEqualTo(zxid);
    }

    @Test
    void anElectionThatZooKeeperLosesAtOnceIsNoticed() {
        TopicPartition orders = client.create("orders", List.of(3, 2, 1));
        simulation.runFor(3000);
        MemoryZooKeeper.Backup backup = zooKeeper.backUp();
        cluster.beginStop(3);
        cluster.awaitLeader(orders, 2);

        zooKeeper.rollBackTo(backup, true);
        simulation.runFor(500);

        assertThat(cluster.metrics(2).zooKeeperTrouble().get()).isPresent();
        cluster.kill(2);
        assertThat(simulation.resultOf(cluster.metadataCopy(2).orElseThrow().compareWith(zooKeeper.connect())))
                .isEqualTo(ZooKeeperStatus.BEHIND);
        assertThatThrownBy(() -> cluster.start(2)).hasMessageContaining("lacks changes");
    }

    @Test
    void anOrderThatComesWhileZooKeeperIsRefusedIsNeverCarriedOut() {
        MemoryZooKeeper.Backup latest = zooKeeper.backUp();
        zooKeeper.wipe();
        simulation.runFor(100);
        var order = StopReplicaRequest.builder()
                .controllerEpoch(9)
                .topicStates(List.of(
                        new StopReplicaRequest.Topic("ledger", List.of(new StopReplicaRequest.Partition(0, -2, true)))))
                .build();

        var answer = cluster.newClient().send(2, order, 4);
        simulation.runFor(100);
        zooKeeper.rollBackTo(latest, false);
        simulation.runFor(1000);

        assertThat(answer).isCompletedExceptionally();
        assertThat(cluster.logOn(2, ledger)).containsExactly("first");
    }

    @Test
    void aCopyThatIsSavedDuringAStartKeepsTheHighestEpoch() {
        cluster.stop(1);
        cluster.settle();
        cluster.stop(2);
        MetadataCopy before = cluster.metadataCopy(2).orElseThrow();
        simulation.runFor(10);

        cluster.launch(2);
        cluster.runUntil(() -> cluster.metadataCopy(2).orElseThrow().savedMillis() > before.savedMillis());

        assertThat(cluster.metadataCopy(2).orElseThrow().highestLeaderEpoch())
                .isPositive()
                .isGreaterThanOrEqualTo(before.highestLeaderEpoch());
    }

    @Test
    void aclsStayInForce() {
        var guarded = new GuardedCluster().start(1);
        TopicPartition orders = guarded.operator.create("orders", List.of(1));
        guarded.add("ALLOW WRITE TOPIC orders");

        guarded.cluster.zooKeeper.wipe();
        guarded.cluster.simulation.runFor(30_000);

        assertThat(guarded.guest.produce(1, orders, ALL, "allowed")).isEqualTo("NONE@0");
        assertThat(SimulatedClient.only(guarded.guest.fetch(
                                1, SimulatedClient.fetchRequest(SimulatedClient.position(orders, 0))))
                        .errorCode())
                .isEqualTo(ErrorCode.TOPIC_AUTHORIZATION_FAILED);
    }

    @Test
    void rookerysOwnZnodesMayBeDeletedWhileTheBrokersAreDown() {
        List.of(3, 2, 1).forEach(cluster::stop);
        zooKeeper.delete("/rookery");

        cluster.start(1, 2, 3);

        cluster.awaitIsr(ledger, 1, 2, 3);
        assertThat(zooKeeper.text("/rookery/features").orElseThrow()).contains("\"enabled\":true");
    }

    @Test
    void runningBrokersPutTheFeatureSwitchBack() {
        zooKeeper.delete("/rookery/features");
        simulation.runFor(100);

        assertThat(zooKeeper.text("/rookery/features").orElseThrow()).contains("\"enabled\":true");
    }

    @Test
    void deletingTheWholeTreeDoesNotEraseTheCopy() {
        zooKeeper.delete("/config/topics/ledger");
        simulation.runFor(2500);
        zooKeeper.delete("/cluster");
        simulation.runFor(30_000);

        assertThat(cluster.metrics(1).zooKeeperTrouble().get()).isPresent();
        assertThat(cluster.metadataCopy(1).orElseThrow().nodes()).containsKey("/config/topics/ledger");
    }

    @Test
    void theCopyFollowsChangesAndAnIdleClusterWritesNothing() {
        new ConfigClient(cluster).alter(1, "edit broker - set:log.retention.ms=9000");
        zooKeeper.put("/config/users/alice", "{\"version\":1,\"config\":{}}");
        simulation.runFor(2000);
        assertThat(cluster.metadataCopy(3).orElseThrow().nodes())
                .containsKeys("/config/brokers/<default>", "/config/users/alice");

        zooKeeper.delete("/config/users/alice");
        simulation.runFor(10_000);
        MetadataCopy copy = cluster.metadataCopy(3).orElseThrow();
        assertThat(copy.nodes()).doesNotContainKey("/config/users/alice");

        long zxid = zooKeeper.zxid();
        simulation.runFor(120_000);
        assertThat(zooKeeper.zxid()).isEqualTo(zxid);
        assertThat(cluster.metadataCopy(3)).contains(copy);
    }
}
