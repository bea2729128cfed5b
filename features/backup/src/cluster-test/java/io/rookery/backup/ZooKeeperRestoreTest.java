package io.rookery.backup;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.InitProducerIdRequest;
import io.rookery.protocol.message.InitProducerIdResponse;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.registry.MemoryRegistry;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.Restore;
import io.rookery.registry.cluster.BrokerStore;
import io.rookery.registry.cluster.ProducerIdStore;
import io.rookery.registry.topics.PartitionState;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ZooKeeper is rebuilt from a broker's copy of the metadata. */
class ZooKeeperRestoreTest {
    private final SimulatedCluster cluster = new SimulatedCluster(4);
    private final SimulatedClient client = cluster.newClient();
    private final Simulation simulation = cluster.simulation;
    private final MemoryZooKeeper zooKeeper = cluster.zooKeeper;
    private TopicPartition ledger;

    @BeforeEach
    void startWithARecord() {
        cluster.start(1, 2, 3);
        ledger = client.create("ledger", List.of(1, 2, 3), "retention.ms=-1");
        client.produce(1, ledger, ALL, "first");
        simulation.runFor(3000);
    }

    @ParameterizedTest(name = "from a backup: {0}")
    @ValueSource(booleans = {false, true})
    void theFurthestLogLeadsThoughTheCopyIsOld(boolean fromBackup) {
        MemoryZooKeeper.Backup backup = zooKeeper.backUp();
        new ConfigClient(cluster).alter(1, "edit topic ledger set:segment.ms=70000");
        simulation.runFor(2000);
        cluster.stop(1);
        cluster.awaitLeader(ledger, 2);
        client.produce(2, ledger, ALL, "second");
        long producerId = newProducerId(2);
        int epoch = cluster.state(ledger).path("leader_epoch").asInt();
        int controllerEpoch = controllerEpoch();
        loseZooKeeper(fromBackup ? Optional.of(backup) : Optional.empty());

        restoreFrom(1);
        cluster.start(1);
        simulation.runFor(10_000);
        assertThat(cluster.leader(ledger))
                .as("while other replicas may have more")
                .isEqualTo(-1);
        cluster.start(2, 3);

        cluster.awaitIsr(ledger, 1, 2, 3);
        assertThat(cluster.logOn(1, ledger)).containsExactly("first", "second");
        assertThat(cluster.state(ledger).path("leader_epoch").asInt()).isGreaterThan(epoch);
        assertThat(controllerEpoch()).isGreaterThan(controllerEpoch);
        assertThat(newProducerId(1)).isGreaterThan(producerId + ProducerIdStore.BLOCK_SIZE);
        assertThat(new ConfigClient(cluster).value(1, "topic ledger segment.ms"))
                .isEqualTo("70000 TOPIC");
        assertThat(zooKeeper.text("/rookery/features").orElseThrow()).contains("\"enabled\":true");
    }

    @Test
    void leaderEpochsPassThoseThatALostStateCouldHaveBroughtSinceTheCopy() {
        int afterLoss = PartitionState.leaderEpochAfterLoss(0, controllerEpoch() + 1);
        loseZooKeeper(Optional.empty());

        restoreFrom(1);

        assertThat(cluster.state(ledger).path("leader_epoch").asInt()).isGreaterThan(afterLoss);
    }

    @Test
    void aBrokerThatIsStartingDuringTheRestoreHaltsToo() {
        cluster.kill(3);
        // It waits for its earlier registration to end.
        var starting = cluster.launch(3).toCompletableFuture();
        simulation.runFor(100);
        assertThat(starting).isNotDone();

        restoreFrom(1);

        assertThatThrownBy(() -> simulation.resultOf(starting)).hasMessageContaining("has been restored");
        List.of(1, 2, 3).forEach(cluster::kill);
        cluster.start(1, 2, 3);
        cluster.awaitIsr(ledger, 1, 2, 3);
        assertThat(zooKeeper.children(ZnodePaths.AWAITED_BROKERS)).isEmpty();
        assertThat(cluster.logOn(3, ledger)).containsExactly("first");
    }

    @Test
    void runningBrokersHaltAndKeepWhatTheyTookMeanwhile() {
        zooKeeper.wipe();
        simulation.runFor(5000);
        client.produce(1, ledger, ALL, "without ZooKeeper");

        restoreFrom(2);

        for (int broker : List.of(3, 2, 1)) {
            assertThat(simulation.resultOf(cluster.halted(broker))).contains("has been restored");
            cluster.stop(broker);
            cluster.start(broker);
        }
        cluster.awaitIsr(ledger, 1, 2, 3);
        assertThat(cluster.newClient().read(cluster.leader(ledger), ledger))
                .containsExactly("first", "without ZooKeeper");
    }

    @Test
    void aTopicFromTheLastMomentIsAddedByItsReplicas() {
        MetadataCopy old = cluster.metadataCopy(1).orElseThrow();
        TopicPartition late = client.create("late", List.of(2, 3), "retention.ms=-1");
        assertThat(client.produce(2, late, ALL, "acknowledged")).isEqualTo("NONE@0");
        loseZooKeeper(Optional.empty());

        simulation.resultOf(cluster.restore(old));
        cluster.start(1, 2, 3);

        cluster.awaitIsr(late, 2, 3);
        assertThat(cluster.newClient().read(cluster.leader(late), late)).containsExactly("acknowledged");
        assertThat(new ConfigClient(cluster).value(2, "topic late retention.ms"))
                .isEqualTo("-1 TOPIC");
    }

    @Test
    void aTopicIsAddedByReplicasThatDiedJustAfterItsCreation() {
        MetadataCopy old = cluster.metadataCopy(1).orElseThrow();
        TopicPartition late = client.create("late", List.of(2, 3), "retention.ms=-1");
        assertThat(client.produce(2, late, ALL, "acknowledged")).isEqualTo("NONE@0");
        simulation.runFor(10);
        List.of(2, 3).forEach(cluster::kill);
        loseZooKeeper(Optional.empty());

        simulation.resultOf(cluster.restore(old));
        cluster.start(1, 2, 3);

        assertThat(zooKeeper.children("/brokers/topics")).contains("late");
        cluster.awaitIsr(late, 2, 3);
        assertThat(cluster.newClient().read(cluster.leader(late), late)).containsExactly("acknowledged");
    }

    @Test
    void noTopicIsCreatedWhileAnAbsentBrokerMayKnowOneOfThatName() {
        loseZooKeeper(Optional.empty());
        restoreFrom(1);
        cluster.start(1, 2);
        var wish = CreateTopicsRequest.Topic.builder()
                .name("late")
                .numPartitions(1)
                .replicationFactor((short) 1)
                .build();
        var request = new CreateTopicsRequest(List.of(wish), 5000, false);
        SimulatedClient admin = cluster.newClient();

        assertThat(admin.call(1, request).topics().get(0).errorMessage()).contains("brokers [3]");
        var asked = MetadataRequest.builder()
                .topics(List.of(new MetadataRequest.Topic(Uuid.ZERO, "late")))
                .allowAutoTopicCreation(true)
                .build();
        assertThat(admin.call(2, asked).topics().get(0).errorCode()).isEqualTo(ErrorCode.LEADER_NOT_AVAILABLE);
        assertThat(zooKeeper.children("/brokers/topics")).containsExactly("ledger");

        simulation.runFor(10 * 60_000);
        assertThat(admin.call(1, request).topics().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void aTopicThatWasCreatedAgainReplacesItsRestoredPredecessor() {
        MetadataCopy old = cluster.metadataCopy(1).orElseThrow();
        client.call(
                1,
                new DeleteTopicsRequest(List.of(new DeleteTopicsRequest.Topic("ledger", Uuid.ZERO)), List.of(), 5000));
        cluster.runUntil(() -> zooKeeper.children("/brokers/topics").isEmpty());
        client.create("ledger", List.of(2, 3));
        client.produce(2, ledger, ALL, "anew");
        loseZooKeeper(Optional.empty());

        simulation.resultOf(cluster.restore(old));
        cluster.start(1, 2, 3);

        cluster.awaitIsr(ledger, 2, 3);
        assertThat(cluster.newClient().read(cluster.leader(ledger), ledger)).containsExactly("anew");
    }

    @Test
    void laterPartitionsAndReassignmentsAreAddedToo() {
        TopicPartition moved = client.create("moved", List.of(1, 2), "min.insync.replicas=1");
        simulation.runFor(3000);
        MetadataCopy old = cluster.metadataCopy(1).orElseThrow();
        client.call(
                1,
                new AlterPartitionReassignmentsRequest(
                        5000,
                        true,
                        List.of(new AlterPartitionReassignmentsRequest.Topic(
                                "moved", List.of(new AlterPartitionReassignmentsRequest.Partition(0, List.of(3))))),
                        0));
        client.call(
                1,
                new CreatePartitionsRequest(
                        List.of(new CreatePartitionsRequest.Topic("ledger", 2, null)), 5000, false));
        var added = new TopicPartition("ledger", 1);
        cluster.awaitIsr(moved, 3);
        client.produce(3, moved, ALL, "after the move");
        client.produce(cluster.leader(added), added, ALL, "in the new partition");
        loseZooKeeper(Optional.empty());

        simulation.resultOf(cluster.restore(old));
        cluster.start(1, 3, 2);

        cluster.awaitIsr(added, 1, 2, 3);
        cluster.awaitLeader(moved, 3);
        assertThat(cluster.newClient().read(3, moved)).containsExactly("after the move");
        assertThat(cluster.newClient().read(cluster.leader(added), added)).containsExactly("in the new partition");
    }

    @Test
    void aNewerCopyBringsItsSettingsAndUsersButUndoesNoLaterChange() {
        zooKeeper.put("/config/users/dismissed", "{\"version\":1,\"config\":{}}");
        TopicPartition orders = client.create("orders", List.of(1));
        simulation.runFor(3000);
        cluster.stop(1);
        var configs = new ConfigClient(cluster);
        configs.alter(2, "edit topic orders set:retention.ms=-1");
        configs.alter(2, "edit topic ledger set:segment.ms=70000");
        zooKeeper.delete("/config/users/dismissed");
        simulation.runFor(10_000);
        loseZooKeeper(Optional.empty());
        restoreFrom(1);
        cluster.start(1);
        new ConfigClient(cluster).alter(1, "edit topic ledger set:segment.ms=80000");

        cluster.start(2, 3);
        simulation.runFor(1000);

        assertThat(cluster.metrics(1)
                        .replicas()
                        .find(orders)
                        .orElseThrow()
                        .policy()
                        .log()
                        .retention()
                        .millis())
                .isEqualTo(-1);
        assertThat(new ConfigClient(cluster).value(1, "topic ledger segment.ms"))
                .isEqualTo("80000 TOPIC");
        assertThat(zooKeeper.children("/config/users")).isEmpty();
    }

    @ParameterizedTest(name = "first broker {0}")
    @ValueSource(ints = {1, 3})
    void theNewestCopyWinsAndNothingExpiresMeanwhile(int first) {
        TopicPartition own = client.create("own", List.of(3), "retention.ms=-1");
        simulation.runFor(3000);
        MetadataCopy nightly = cluster.metadataCopy(1).orElseThrow();
        var configs = new ConfigClient(cluster);
        configs.alter(1, "edit topic own set:retention.ms=100000");
        zooKeeper.put("/config/users/guest", "{\"version\":1,\"config\":{}}");
        client.produce(3, own, ALL, "kept");
        cluster.stop(3);
        configs.alter(1, "edit topic own set:retention.ms=-1");
        zooKeeper.delete("/config/users/guest");
        simulation.runFor(200_000);
        loseZooKeeper(Optional.empty());
        simulation.resultOf(cluster.restore(nightly));

        cluster.start(first).simulation.runFor(60_000);
        cluster.start(4 - first, 2).simulation.runFor(600_000);

        assertThat(cluster.logOn(3, own)).containsExactly("kept");
        assertThat(zooKeeper.children("/config/users")).isEmpty();
    }

    @Test
    void aUserThatIsDeletedAfterOneMergeIsNotBroughtBackByTheNext() {
        MetadataCopy nightly = cluster.metadataCopy(1).orElseThrow();
        zooKeeper.put("/config/users/guest", "{\"version\":1,\"config\":{}}");
        simulation.runFor(2000);
        List.of(1, 2, 3).forEach(cluster::stop);
        loseZooKeeper(Optional.empty());
        simulation.resultOf(cluster.restore(nightly));
        cluster.start(1);
        assertThat(zooKeeper.children("/config/users")).containsExactly("guest");

        zooKeeper.delete("/config/users/guest");
        cluster.start(2, 3);

        assertThat(zooKeeper.children("/config/users")).isEmpty();
    }

    @Test
    void aSecondRestoreFromOneCopyGivesHigherEpochsThanTheFirst() {
        MetadataCopy copy = cluster.metadataCopy(1).orElseThrow();
        int epoch = 0;
        for (String value : List.of("second", "third")) {
            loseZooKeeper(Optional.empty());
            simulation.resultOf(cluster.restore(copy));
            assertThat(cluster.state(ledger).path("leader_epoch").asInt()).isGreaterThan(epoch);
            cluster.start(1, 2, 3).awaitIsr(ledger, 1, 2, 3);
            cluster.newClient().produce(cluster.leader(ledger), ledger, ALL, value);
            epoch = cluster.state(ledger).path("leader_epoch").asInt();
            simulation.runFor(3000);
        }

        assertThat(cluster.logOn(2, ledger)).containsExactly("first", "second", "third");
    }

    @Test
    void theZooKeeperFromBeforeARestoreIsBehind() {
        MemoryZooKeeper.Backup found = zooKeeper.backUp();
        loseZooKeeper(Optional.empty());
        restoreFrom(1);
        cluster.start(1, 2, 3).awaitIsr(ledger, 1, 2, 3);
        simulation.runFor(2000);

        loseZooKeeper(Optional.of(found));

        assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("lacks changes");
    }

    @Test
    void anInterruptedRestoreKeepsBrokersOutAndCanBeRepeated() {
        loseZooKeeper(Optional.empty());
        cluster.replaceDisk(3);
        MemoryRegistry dying = zooKeeper.connect();
        new Restore(dying, cluster.metadataCopy(1).orElseThrow()).run(simulation.wallMillis());
        cluster.runUntil(() -> zooKeeper.text("/cluster/id").isPresent());
        dying.close();

        assertThatThrownBy(() -> cluster.start(3)).hasMessageContaining("is being restored");
        cluster.exit(3);
        restoreFrom(1);

        cluster.start(1, 2, 3).awaitIsr(ledger, 1, 2, 3);
        assertThat(cluster.logOn(3, ledger)).containsExactly("first");
    }

    @Test
    void aDeletionThatTheBackupStillAsksForIsNotCarriedOut() {
        List.of(3, 2, 1).forEach(cluster::stop);
        zooKeeper.put("/admin/delete_topics/ledger", "");
        MemoryZooKeeper.Backup backup = zooKeeper.backUp();
        zooKeeper.delete("/admin/delete_topics/ledger");
        cluster.start(1, 2, 3);
        loseZooKeeper(Optional.of(backup));

        restoreFrom(1);

        cluster.start(1, 2, 3).awaitIsr(ledger, 1, 2, 3);
        assertThat(cluster.logOn(1, ledger)).containsExactly("first");
    }

    @Test
    void generatedBrokerIdsAreNotGivenOutAgain() {
        var brokers = new BrokerStore(zooKeeper.connect());
        int generated = simulation.resultOf(brokers.generateId(1000));
        cluster.stop(3);
        simulation.runFor(2000);
        loseZooKeeper(Optional.empty());

        restoreFrom(1);

        assertThat(simulation.resultOf(brokers.generateId(1000))).isGreaterThan(generated);
    }

    private void loseZooKeeper(Optional<MemoryZooKeeper.Backup> backup) {
        backup.ifPresentOrElse(files -> zooKeeper.rollBackTo(files, true), zooKeeper::wipe);
        simulation.runFor(2000);
        cluster.running().forEach(cluster::kill);
    }

    private void restoreFrom(int broker) {
        simulation.resultOf(cluster.restore(cluster.metadataCopy(broker).orElseThrow()));
    }

    private int controllerEpoch() {
        return Integer.parseInt(zooKeeper.text("/controller_epoch").orElseThrow());
    }

    private long newProducerId(int broker) {
        var request = InitProducerIdRequest.builder().transactionalId(null).build();
        InitProducerIdResponse answer = cluster.newClient().call(broker, request, 4);
        assertThat(answer.errorCode()).isEqualTo(ErrorCode.NONE);
        return answer.producerId();
    }
}
