package io.rookery.healing;

import static io.rookery.simulator.ControllerClient.growth;
import static io.rookery.simulator.ControllerClient.topic;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.log.stray.StrayLog;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterHealingRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.DescribeHealingRequest;
import io.rookery.protocol.message.DescribeHealingResponse;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.registry.ZnodePaths;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicStore;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.ConfigClient;
import io.rookery.simulator.ControllerClient;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole brokers, of which some go and do not return. Broker 1 is the first controller. */
class RebuildTest {
    private static final int WAIT_MILLIS = 20_000;
    private static final String THROTTLE = "rookery.heal.throttle.bytes.per.second";
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final SimulatedCluster cluster = new SimulatedCluster(1)
            .with("rookery.heal.after.ms", WAIT_MILLIS)
            .with("auto.leader.rebalance.enable", false)
            .with("replica.fetch.max.bytes", 1000);
    private SimulatedClient client = cluster.newClient();
    private final List<String> written = new ArrayList<>();

    @Test
    void theReplicasOfAGoneBrokerAreRebuiltAfterTheWaitAndItsLogsGoWhenItReturns() throws IOException {
        begin(4);
        lose(2);
        cluster.simulation.runFor(WAIT_MILLIS - 3000);
        assertThat(stored().replicas()).containsExactly(2, 3, 1);
        assertThat(status().losses()).singleElement().satisfies(loss -> {
            assertThat(loss.brokerId()).isEqualTo(2);
            assertThat(loss.lostForMs()).isBetween(WAIT_MILLIS - 4000L, (long) WAIT_MILLIS);
        });

        cluster.simulation.runFor(7000);
        assertLivesOn(4, 3, 1);
        assertThat(status().recent())
                .extracting(step -> step.action() + ": " + step.reason())
                .containsExactly("started: broker 2 is gone", "finished: broker 2 is gone");
        assertThat(new HttpReader(cluster, 1).metrics())
                .containsEntry("rookery_rebuilt_partitions_total", 1.0)
                .containsEntry("rookery_rebuilding_partitions", 0.0);

        restart(2);
        assertThat(cluster.disk(2).list(Path.of("/data"))).doesNotContain("orders-0");
        assertThat(cluster.metrics(2).logs().strays().all()).isEmpty();
    }

    @Test
    void whatOnlyTheGoneBrokerHadAtAnUncleanElectionIsSetAsideWhenItReturns() throws IOException {
        cluster.start(1, 2, 3, 4);
        client.create("orders", List.of(2, 3), "unclean.leader.election.enable=true", "min.insync.replicas=1");
        write(3);
        cluster.stop(3);
        cluster.awaitIsr(ORDERS, 2);
        write(2);
        lose(2);
        restart(3);
        write(4);
        cluster.simulation.runFor(WAIT_MILLIS + 4000);
        assertThat(stored().replicas()).doesNotContain(2);

        restart(2);
        assertThat(cluster.disk(2).list(Path.of("/data"))).doesNotContain("orders-0");
        assertThat(cluster.metrics(2).logs().strays().all()).singleElement().satisfies(stray -> {
            assertThat(stray.cause()).isEqualTo(StrayLog.Cause.TRUNCATED);
            assertThat(stray.offsets().start()).isEqualTo(3);
            assertThat(stray.offsets().end()).isEqualTo(5);
        });
    }

    @Test
    void aRebuiltLogIsSetAsideWholeIfNoLeaderCanVouchForIt() {
        cluster.start(1, 2, 3, 4);
        client.create("orders", List.of(2, 3));
        write(3);
        alter(AlterHealingRequest.builder().drain(List.of(1)));
        loseForGood(2);
        assertLivesOn(4, 3);
        List.of(3, 4).forEach(this::lose);

        restart(2);
        cluster.stop(2);
        restart(2);
        assertThat(cluster.metrics(2).logs().strays().all()).singleElement().satisfies(stray -> {
            assertThat(stray.cause()).isEqualTo(StrayLog.Cause.UNASSIGNED);
            assertThat(stray.offsets().end()).isEqualTo(3);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaThatIsBackIsNotDroppedBeforeItHasFollowedOrGoneAgain(boolean follows) {
        beginSlowRebuild(4);
        // The rebuild of a drained broker's replica is not cancelled by its return.
        alter(AlterHealingRequest.builder().drain(List.of(2)));
        cluster.network.cut(SimulatedCluster.host(2), SimulatedCluster.host(3));
        restart(2);
        new ConfigClient(cluster).alter(1, "edit broker - set:" + THROTTLE + "=100000000");
        cluster.awaitIsr(ORDERS, 1, 3, 4);
        cluster.simulation.runFor(1000);
        assertThat(stored().removing()).containsExactly(2);

        if (follows) {
            cluster.network.heal();
        } else {
            lose(2);
        }
        cluster.simulation.runFor(60_000);
        assertLivesOn(4, 3, 1);
    }

    @Test
    void aNewControllerGoesOnWithTheWait() {
        begin(4);
        lose(2);
        cluster.simulation.runFor(WAIT_MILLIS - 5000);
        cluster.stop(1);
        restart(1);
        assertThat(client.controller()).isNotEqualTo(1);

        cluster.simulation.runFor(6000);
        assertLivesOn(4, 3, 1);
    }

    @Test
    void theInternalTopicsAreRebuiltToo() {
        cluster.with("offsets.topic.num.partitions", 4);
        begin(4);
        client.call(1, FindCoordinatorRequest.builder().key("group").build(), 0);
        cluster.simulation.runFor(1000);
        loseForGood(2);

        for (int index = 0; index < 4; index++) {
            assertThat(cluster.isr(new TopicPartition(InternalTopics.OFFSETS, index)))
                    .containsExactlyInAnyOrder(1, 3, 4);
        }
    }

    @Test
    void theReplicasOfAFailedDirectoryAreRebuilt() {
        cluster.with("log.dirs", "/data,/more");
        begin(4);
        cluster.disk(2).failWhen((operation, path) -> path.startsWith("/data"));
        client.produce(2, ORDERS, SimulatedClient.ALL, "refused");
        cluster.simulation.runFor(3000);
        assertThat(status().losses())
                .extracting(DescribeHealingResponse.Loss::isGone)
                .containsExactly(false);

        cluster.simulation.runFor(WAIT_MILLIS + 3000);
        assertLivesOn(4, 3, 1);
        assertThat(status().recent().get(0).reason()).isEqualTo("a log directory of broker 2 has failed");
    }

    @Test
    void anUnfinishedCopyIsDroppedIfTheBrokerReturnsEvenUnderAnotherController() throws IOException {
        beginSlowRebuild(4);
        cluster.stop(1);
        restart(1);
        assertThat(stored().owner()).isEqualTo(ReassignmentOwner.REBUILD);
        assertThat(cluster.logOn(4, ORDERS).size()).isBetween(1, written.size() / 2);

        restart(2);
        assertLivesOn(2, 3, 1);
        assertThat(cluster.disk(4).list(Path.of("/data"))).doesNotContain("orders-0");
        assertThat(status().recent())
                .extracting(step -> step.action() + ": " + step.reason())
                .containsExactly("cancelled: the replica on broker 2 is back");
    }

    @Test
    void aChangedSettingReachesTheCopiesThatRun() {
        beginSlowRebuild(4);
        new ConfigClient(cluster).alter(1, "edit broker - set:" + THROTTLE + "=100000000");
        cluster.simulation.runFor(5000);
        assertLivesOn(4, 3, 1);
    }

    @Test
    void aCopyThatABrokersOwnRateStarvesIsFreedInTheEnd() {
        begin(4);
        new ConfigClient(cluster).alter(4, "edit broker 4 set:follower.replication.throttled.rate=0");
        loseForGood(2);
        assertThat(stored().adding()).containsExactly(4);

        cluster.simulation.runFor(17 * 60_000);
        assertLivesOn(4, 3, 1);
        assertThat(new ConfigClient(cluster).value(4, "broker 4 follower.replication.throttled.rate"))
                .isEqualTo("0 DYNAMIC_BROKER");
    }

    @Test
    void aUsersReassignmentWinsAndIsThenLeftAlone() {
        beginSlowRebuild(5);
        cluster.network.cut(SimulatedCluster.host(5), SimulatedCluster.host(3));
        assertThat(controller().move("orders", 0, "2,3,5")).isEqualTo("NONE");
        cluster.simulation.runFor(WAIT_MILLIS);

        assertThat(stored().target()).containsExactly(2, 3, 5);
        assertThat(stored().throttle()).isZero();
        assertThat(status().running()).isEmpty();
        assertThat(holds()).contains("Somebody's own reassignment");
    }

    @Test
    void aPauseOutlastsTheController() {
        begin(4);
        alter(AlterHealingRequest.builder().pause("rewiring"));
        lose(2);
        cluster.stop(1);
        restart(1);
        cluster.simulation.runFor(2 * WAIT_MILLIS);
        assertThat(stored().replicas()).containsExactly(2, 3, 1);
        assertThat(holds()).contains("paused (rewiring)");
        assertThat(new HttpReader(cluster, client.controller()).metrics())
                .containsEntry("rookery_healing_paused", 1.0)
                .containsEntry("rookery_rebuild_held_back_partitions", 1.0);

        alter(AlterHealingRequest.builder().resume(true));
        cluster.simulation.runFor(1000);
        assertLivesOn(4, 3, 1);
    }

    @Test
    void nothingIsRebuiltOntoANearlyFullDisk() {
        begin(4);
        cluster.disk(4).occupy(MemoryDisk.TOTAL_BYTES / 100 * 92);
        loseForGood(2);
        assertThat(holds()).contains("less than 10% of a disk free on the brokers [4]");

        cluster.disk(4).occupy(0);
        cluster.simulation.runFor(WAIT_MILLIS + 2000);
        assertLivesOn(4, 3, 1);
    }

    @Test
    void nothingIsRebuiltWhileBrokersAreAwaitedAfterARestore() {
        begin(4);
        cluster.zooKeeper.put(ZnodePaths.AWAITED_BROKERS, "");
        cluster.zooKeeper.put(ZnodePaths.AWAITED_BROKERS + "/2", "");
        loseForGood(2);
        assertThat(stored().replicas()).containsExactly(2, 3, 1);
        assertThat(holds()).contains("ZooKeeper has been restored");
    }

    @Test
    void aControllerThatNeverSawARackKnowsThatItIsGone() {
        Map.of(1, "a", 2, "b", 3, "c", 4, "a", 5, "b", 6, "c")
                .forEach((broker, rack) -> cluster.with(broker, "broker.rack", rack));
        begin(6);
        client.create("other", List.of(5, 4, 6));
        cluster.simulation.runFor(2000);
        List.of(2, 5).forEach(this::lose);
        for (int broker : List.of(1, 3, 4, 6)) {
            cluster.stop(broker);
            restart(broker);
        }
        cluster.simulation.runFor(WAIT_MILLIS + 3000);
        assertThat(holds()).contains("All the brokers of rack 'b' are gone: [2, 5]");

        restart(5);
        cluster.simulation.runFor(2000);
        assertLivesOn(5, 3, 1);
    }

    @Test
    void theOnlyCopyIsWaitedFor() {
        cluster.start(1, 2, 3, 4);
        client.create("orders", List.of(2), "unclean.leader.election.enable=true");
        write(3);
        loseForGood(2);
        assertThat(holds()).contains("no leader to copy from");

        restart(2);
        assertLivesOn(2);
    }

    @Test
    void aDrainedBrokerGetsOnlyWhatNamesItOrNeedsIt() {
        cluster.withoutReplicationSettings().start(1, 2, 3);
        alter(AlterHealingRequest.builder().drain(List.of(3)));
        cluster.stop(1);
        restart(1);

        assertThat(controller().create(topic("pairs", 6, 2), topic("orders", 1, -1)))
                .isEqualTo("NONE NONE");
        assertThat(controller().grow(growth("pairs", 12))).isEqualTo("NONE");
        client.call(
                1,
                MetadataRequest.builder()
                        .topics(List.of(new MetadataRequest.Topic(Uuid.ZERO, "automatic")))
                        .allowAutoTopicCreation(true)
                        .build());
        cluster.simulation.runFor(3000);
        for (String name : List.of("pairs", "orders", "automatic")) {
            assertThat(controller().describe(name)).isNotEmpty().doesNotContain("3");
        }
        assertThat(controller().create(topic("named", "0=3"), topic("triple", 1, 3)))
                .isEqualTo("NONE NONE");

        assertThat(stored().provisional()).isTrue();
        assertThat(new ConfigClient(cluster).value(1, "topic orders rookery.provisional.replication.factor"))
                .startsWith("2 ");

        alter(AlterHealingRequest.builder().giveBack(List.of(3)));
        cluster.awaitIsr(ORDERS, 1, 2, 3);
    }

    @Test
    void onlyTheControllerTakesOrdersAndOnlyForKnownBrokers() {
        cluster.start(1, 2);
        assertThat(client.call(2, DescribeHealingRequest.DEFAULT).errorCode()).isEqualTo(ErrorCode.NOT_CONTROLLER);
        assertThat(client.call(2, AlterHealingRequest.builder().pause("").build())
                        .errorCode())
                .isEqualTo(ErrorCode.NOT_CONTROLLER);
        assertThat(client.call(
                                1,
                                AlterHealingRequest.builder()
                                        .drain(List.of(2, 9))
                                        .build())
                        .errorMessage())
                .contains("Broker 9 is not running");
        assertThat(status().drainedBrokers()).isEmpty();
    }

    @Test
    void aUsersThrottleOutlastsTheControllerAndEndsWithTheReassignment() {
        begin(4);
        write(200);
        var target = new AlterPartitionReassignmentsRequest.Partition(0, List.of(2, 3, 4));
        client.call(
                1,
                new AlterPartitionReassignmentsRequest(
                        1000,
                        true,
                        List.of(new AlterPartitionReassignmentsRequest.Topic("orders", List.of(target))),
                        2000));
        cluster.stop(1);
        restart(1);
        cluster.simulation.runFor(10_000);
        assertThat(cluster.bytesOn(4, ORDERS).readableBytes()).isBetween(15_000, 40_000);

        cluster.simulation.runFor(60_000);
        assertLivesOn(2, 3, 4);
        assertThat(cluster.zooKeeper.text("/brokers/topics/orders").orElseThrow())
                .doesNotContain("throttle");
    }

    private void begin(int brokers) {
        cluster.start(IntStream.rangeClosed(1, brokers).toArray());
        client.create("orders", List.of(2, 3, 1));
        write(3);
    }

    private void beginSlowRebuild(int brokers) {
        cluster.with(THROTTLE, 1000);
        // Otherwise a few bytes of metadata would decide which of the spare brokers has more room.
        cluster.disk(5).occupy(1 << 20);
        begin(brokers);
        write(200);
        loseForGood(2);
        assertThat(status().running()).singleElement().satisfies(step -> {
            assertThat(step.target()).containsExactly(4, 3, 1);
            assertThat(step.throttleBytesPerSecond()).isEqualTo(1000);
        });
    }

    private void write(int count) {
        for (int sent = 0; sent < count; sent++) {
            String value = written.size() + ".".repeat(500);
            assertThat(client.produce(cluster.leader(ORDERS), ORDERS, SimulatedClient.ALL, value))
                    .startsWith("NONE");
            written.add(value);
        }
    }

    private void lose(int broker) {
        var session = cluster.session(broker);
        cluster.kill(broker);
        session.expireSession();
    }

    private void loseForGood(int broker) {
        lose(broker);
        cluster.simulation.runFor(WAIT_MILLIS + 4000);
    }

    private void restart(int broker) {
        cluster.start(broker);
        cluster.simulation.runFor(3000);
        client = cluster.newClient();
    }

    private ControllerClient controller() {
        return new ControllerClient(client, client.controller());
    }

    private void alter(AlterHealingRequest.Builder change) {
        assertThat(client.call(client.controller(), change.build()).errorCode()).isEqualTo(ErrorCode.NONE);
    }

    private DescribeHealingResponse status() {
        return client.call(client.controller(), DescribeHealingRequest.DEFAULT);
    }

    private String holds() {
        return status().holds().stream()
                .map(DescribeHealingResponse.Hold::reason)
                .collect(Collectors.joining("\n"));
    }

    private ReplicaAssignment stored() {
        return cluster.simulation
                .resultOf(new TopicStore(cluster.zooKeeper.connect()).read("orders", null))
                .orElseThrow()
                .partitions()
                .get(0);
    }

    private void assertLivesOn(Integer... brokers) {
        assertThat(stored()).isEqualTo(ReplicaAssignment.of(List.of(brokers)));
        assertThat(cluster.isr(ORDERS)).containsExactlyInAnyOrder(brokers);
        assertThat(brokers)
                .allSatisfy(broker -> assertThat(cluster.logOn(broker, ORDERS)).isEqualTo(written));
    }
}
