package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.DiskShortage;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.simulator.StorageClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Broker 4 is the controller, and broker 1 leads the topic, whose minimum ISR is 2. The reserve is 128 MiB. */
class FullDiskTest {
    private static final int NEARLY_FULL_MIB = 200;
    private static final long SOON = 3000;
    private static final long LONG_ENOUGH = 60_000;

    private final SimulatedCluster cluster = new SimulatedCluster(5)
            .with("leader.imbalance.check.interval.seconds", 5)
            .with("rookery.failover.enable", false)
            .start(4, 1, 2, 3);
    private final TopicPartition orders =
            cluster.newClient().create("orders", List.of(1, 2, 3), "min.insync.replicas=2");

    @Test
    void leaderHandsOverBeforeItsReserveIsTouchedAndComesBackOnlyWithRoomToSpare() {
        write("a");
        leave(1, NEARLY_FULL_MIB);
        cluster.simulation.runFor(SOON);

        assertThat(cluster.leader(orders)).isEqualTo(2);
        assertThat(cluster.isr(orders)).containsExactly(2, 3);
        leave(1, 300);
        assertSteady();
        write("b");
        assertSteady();
        assertThat(cluster.logOn(1, orders)).containsExactly("a");

        leave(1, 400);
        cluster.awaitLeader(orders, 1);
        assertThat(cluster.logOn(1, orders)).containsExactly("a", "b");
    }

    @Test
    void followerLeavesAtOnceAndRejoinsAnIdlePartition() {
        leave(3, 0);
        cluster.simulation.runFor(SOON);
        assertThat(cluster.isr(orders)).containsExactly(1, 2);
        assertSteady();

        cluster.disk(3).occupy(0);
        cluster.awaitIsr(orders, 1, 2, 3);
    }

    @Test
    void followerThatWasRefusedIsProposedAgainForAnIdlePartition() {
        Replica follower = cluster.metrics(3).replicas().get(orders);
        // The mark alone does not stop its fetches, so its leader keeps proposing it.
        follower.mark(Impairment.FULL_DISK, true);
        leave(3, 0);
        cluster.awaitIsr(orders, 1, 2);
        cluster.disk(3).occupy(0);
        cluster.simulation.runFor(LONG_ENOUGH);
        assertThat(cluster.isr(orders)).containsExactly(1, 2);

        follower.mark(Impairment.FULL_DISK, false);

        cluster.awaitIsr(orders, 1, 2, 3);
    }

    @Test
    void aReportThatArrivesAfterALaterOneIsIgnored() {
        leave(3, 0);
        cluster.awaitIsr(orders, 1, 2);
        cluster.disk(3).occupy(0);
        cluster.awaitIsr(orders, 1, 2, 3);

        var timedOut = AlterPartitionRequest.builder()
                .brokerId(3)
                .brokerEpoch(cluster.metrics(3).context().otherBrokers().brokerEpoch())
                .impairedReplicas(List.of(
                        new AlterPartitionRequest.ImpairedTopic("orders", Impairment.FULL_DISK.id(), List.of(0))))
                .reportNumber(1);
        assertThat(cluster.newClient().call(4, timedOut.build()).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(SOON);

        assertThat(cluster.isr(orders)).containsExactly(1, 2, 3);
    }

    @Test
    void writesAcknowledgedByTheLeaderAloneSurviveTheHandover() {
        cluster.simulation.runFor(SOON);
        cluster.network.delayBy(() -> 40);
        cluster.threads(2).pause();
        assertThat(cluster.newClient().produce(1, orders, 1, "a")).startsWith("NONE");
        assertThat(cluster.newClient().produce(1, orders, 1, "b")).startsWith("NONE");
        leave(1, NEARLY_FULL_MIB);
        cluster.simulation.runFor(1500);
        assertThat(cluster.leader(orders)).isEqualTo(1);

        var late = cluster.newClient().startProduce(1, orders, 1, TestBatches.at(cluster.simulation.wallMillis(), "c"));
        cluster.simulation.runFor(300);
        assertThat(late).isNotDone();
        cluster.threads(2).resume();

        cluster.awaitLeader(orders, 2);
        assertThat(cluster.logOn(2, orders)).startsWith("a", "b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writesAcknowledgedBelowTheMinimumSurviveTheReturnOfAFollower(boolean fullBeforeTheWrites) {
        TopicPartition pair = cluster.newClient().create("pair", List.of(1, 2), "min.insync.replicas=2");
        cluster.stop(2);
        // The follower copies one batch a fetch, and takes longer for all than a report takes to be repeated.
        cluster.with(2, "replica.fetch.max.bytes", 1);
        leave(1, fullBeforeTheWrites ? NEARLY_FULL_MIB : 1000);
        cluster.simulation.runFor(SOON);
        List<String> written = IntStream.range(0, 100).mapToObj(String::valueOf).toList();
        var client = cluster.newClient();
        written.forEach(value -> assertThat(client.produce(1, pair, 1, value)).startsWith("NONE"));
        leave(1, NEARLY_FULL_MIB);
        cluster.simulation.runFor(SOON);

        cluster.network.delayBy(() -> 40);
        cluster.start(2).awaitLeader(pair, 2);

        assertThat(cluster.logOn(2, pair)).isEqualTo(written);
    }

    @Test
    void belowTheMinimumAWriteWaitsForTheFollowersThatCouldTakeOver() {
        TopicPartition strict = cluster.newClient().create("strict", List.of(1, 2, 3), "min.insync.replicas=3");
        cluster.stop(3);
        cluster.network.delayBy(() -> 40);
        leave(1, NEARLY_FULL_MIB);
        var client = cluster.newClient();
        List<String> acknowledged = new ArrayList<>();

        for (int index = 0; index < 500 && cluster.leader(strict) == 1; index++) {
            String value = String.valueOf(index);
            client.startProduce(1, strict, 1, TestBatches.at(cluster.simulation.wallMillis(), value))
                    .thenAccept(outcome -> {
                        if (outcome.startsWith("NONE")) {
                            acknowledged.add(value);
                        }
                    });
            cluster.simulation.runFor(10);
        }

        assertThat(cluster.leader(strict)).isEqualTo(2);
        cluster.simulation.runFor(SOON);
        assertThat(acknowledged).isNotEmpty().isSubsetOf(cluster.logOn(2, strict));
    }

    @Test
    void aReplicaThatTheMinimumNeedsGivesUpTheLeadAndGoesOnCopying() {
        cluster.stop(3);
        leave(1, NEARLY_FULL_MIB);
        cluster.awaitLeader(orders, 2);
        assertSteady();
        write("a");
        assertThat(cluster.logOn(1, orders)).containsExactly("a");

        cluster.start(3).awaitIsr(orders, 2, 3);
    }

    @Test
    void theOnlyReplicaInSyncKeepsTheLeadEvenIfUncleanElectionsAreAllowed() {
        TopicPartition risky = cluster.newClient()
                .create("risky", List.of(1, 2), "min.insync.replicas=1", "unclean.leader.election.enable=true");
        cluster.stop(2);
        cluster.newClient().produce(1, risky, ALL, "kept");
        leave(1, 0);
        cluster.simulation.runFor(LONG_ENOUGH);

        assertThat(cluster.newClient().produce(1, risky, ALL, "refused")).startsWith("KAFKA_STORAGE_ERROR");
        assertThat(cluster.newClient().read(1, risky)).containsExactly("kept");

        cluster.start(2).awaitLeader(risky, 2);
        assertThat(cluster.logOn(2, risky)).containsExactly("kept");
    }

    @Test
    void whenAllDisksAreFullNothingSwingsAndWritesGoOnUpToTheReserve() {
        IntStream.of(1, 2, 3).forEach(broker -> leave(broker, NEARLY_FULL_MIB));
        cluster.simulation.runFor(SOON);
        assertSteady();
        write("a");

        IntStream.of(1, 2, 3).forEach(broker -> leave(broker, 0));
        assertSteady();
        assertThat(cluster.newClient().read(cluster.leader(orders), orders)).containsExactly("a");
    }

    @Test
    void aPartitionThatWasMovedOffAFullDiskCanBeMovedBack() {
        leave(1, NEARLY_FULL_MIB);
        cluster.awaitIsr(orders, 2, 3);
        reassign(2, 3);
        cluster.simulation.runFor(SOON);
        cluster.disk(1).occupy(0);
        cluster.simulation.runFor(LONG_ENOUGH);

        reassign(1, 2, 3);

        cluster.awaitIsr(orders, 1, 2, 3);
    }

    @Test
    void aNewControllerLearnsOfTheFullDisk() {
        cluster.kill(4);
        leave(1, NEARLY_FULL_MIB);

        cluster.awaitIsr(orders, 2, 3);
        assertSteady();
    }

    @Test
    void aFollowerThatTakesNoRecordsStillDeletesThem() {
        write("a");
        write("b");
        leave(3, NEARLY_FULL_MIB);
        cluster.awaitIsr(orders, 1, 2);
        write("c");

        assertThat(new StorageClient(cluster).trim(1, orders, 1)).startsWith("NONE");
        assertThat(cluster.metrics(3).logs().find(orders).orElseThrow().startOffset())
                .isEqualTo(1);
    }

    @Test
    void aBrokerStopsAndStartsOnADiskWithNoByteLeft() {
        write("a");
        cluster.disk(1).runOutOf(DiskShortage.SPACE);
        cluster.stop(1);
        cluster.start(1);
        write("b");
        cluster.simulation.runFor(LONG_ENOUGH);
        assertThat(cluster.metrics(1).logs().isWhollyOnline()).isTrue();

        cluster.disk(1).runOutOf(null);
        cluster.awaitLeader(orders, 1);
        assertThat(cluster.logOn(1, orders)).containsExactly("a", "b");
    }

    @Test
    void aReplicaThatCouldNotBeCreatedIsOnceThereIsRoom() {
        cluster.disk(3).runOutOf(DiskShortage.SPACE);
        TopicPartition late = cluster.newClient().create("late", List.of(1, 2, 3));
        cluster.awaitIsr(late, 1, 2);
        cluster.simulation.runFor(SOON);

        cluster.disk(3).runOutOf(null);
        cluster.awaitIsr(late, 1, 2, 3);
    }

    @Test
    void monitoringNamesTheDisk() throws IOException {
        var full = new HttpReader(cluster, 1);
        String directory =
                cluster.metrics(1).logs().usage(any -> false).get(0).path().toString();
        leave(1, NEARLY_FULL_MIB);
        cluster.simulation.runFor(SOON);

        assertThat(full.get("/health/ready")).startsWith("503").contains(directory);
        assertThat(full.metrics()).containsEntry("rookery_log_directory_full{directory=\"" + directory + "\"}", 1.0);
        assertThat(new HttpReader(cluster, 2).report().path("fullDisks").findValuesAsText("directory"))
                .containsExactly(directory);

        cluster.newClient().create("alone", List.of(1));
        assertThat(full.get("/health/ready")).startsWith("200").contains(directory);
    }

    private void reassign(Integer... replicas) {
        var target = new AlterPartitionReassignmentsRequest.Topic(
                "orders", List.of(new AlterPartitionReassignmentsRequest.Partition(0, List.of(replicas))));
        cluster.newClient().call(4, new AlterPartitionReassignmentsRequest(30_000, true, List.of(target), 0));
    }

    private void leave(int broker, long freeMib) {
        cluster.disk(broker).occupy(MemoryDisk.TOTAL_BYTES - (freeMib << 20));
    }

    private void assertSteady() {
        var before = cluster.state(orders);
        long end = cluster.simulation.monotonicMillis() + LONG_ENOUGH;
        while (cluster.simulation.monotonicMillis() < end) {
            cluster.simulation.runFor(100);
            assertThat(cluster.state(orders)).isEqualTo(before);
        }
    }

    private void write(String value) {
        assertThat(cluster.newClient().produce(cluster.leader(orders), orders, ALL, value))
                .startsWith("NONE");
    }
}
