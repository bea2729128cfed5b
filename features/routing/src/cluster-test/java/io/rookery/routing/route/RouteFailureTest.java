package io.rookery.routing.route;

import static io.rookery.routing.route.RoutedCluster.ORDERS;
import static io.rookery.routing.route.RoutedCluster.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.api.metadata.InternalTopics;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeProducersRequest;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteFailureTest {
    private static final TopicPartition OUT = new TopicPartition("out", 0);
    private static final TopicPartition STORE = new TopicPartition(InternalTopics.PROGRESS, 0);

    /** A step takes about this many tasks, from its records' append to the last copy's. */
    private static final int TASKS_OF_A_STEP = 120;

    static Stream<Arguments> moments() {
        return Stream.of("kill source", "kill target", "kill store", "freeze source")
                .flatMap(fault -> IntStream.iterate(0, tasks -> tasks <= TASKS_OF_A_STEP, tasks -> tasks + 6)
                        .mapToObj(tasks -> Arguments.of(fault, tasks)));
    }

    @ParameterizedTest
    @MethodSource("moments")
    void eachRecordArrivesOnceWhenABrokerFailsAtAnyPointOfAStep(String fault, int tasks) {
        var routed = new RoutedCluster(RoutedCluster.brokers(tasks).start(1, 2, 3), List.of(2, 3, 1));
        routed.createTarget("out", List.of(List.of(3, 1, 2), List.of(1, 2, 3), List.of(2, 3, 1)));
        routed.edit("r.to=out");
        routed.write(routed.keyed(numbered("warm", 10)));
        routed.write("timer rookery-delay-ms=2000");
        routed.simulation.runFor(1000);
        SimulatedClient producer = routed.client();
        for (String prefix : List.of("a", "b")) {
            producer.startProduce(2, ORDERS, SimulatedClient.ALL, routed.keyed(numbered(prefix, 10)));
            routed.simulation.runSteps(tasks / 2);
        }

        switch (fault) {
            case "kill source" -> routed.cluster.kill(2);
            case "kill target" -> routed.cluster.kill(3);
            case "kill store" -> routed.cluster.kill(routed.cluster.leader(STORE));
            default -> routed.cluster.threads(2).pause();
        }
        routed.simulation.runFor(fault.startsWith("kill") ? 3000 : 6000);
        if (fault.startsWith("freeze")) {
            assertThat(routed.cluster.leader(ORDERS)).isNotEqualTo(2);
            routed.cluster.threads(2).resume();
            routed.simulation.runFor(3000);
        }

        List<@Nullable String> written = routed.values("orders");
        List<RoutedCluster.Copy> copies = routed.copies("out");
        assertThat(copies).extracting(RoutedCluster.Copy::value).containsExactlyInAnyOrderElementsOf(written);
        for (int partition : List.of(0, 1, 2)) {
            assertThat(copies.stream()
                            .filter(copy -> copy.partition() == partition && copy.key() != null)
                            .map(copy -> written.indexOf(copy.value())))
                    .isSorted();
        }
    }

    @Test
    void aTargetThatHasForgottenTheProducerIsRead() {
        var cluster = RoutedCluster.brokers(5)
                .with("producer.id.expiration.ms", 2000)
                .with("producer.id.expiration.check.interval.ms", 500);
        var routed = new RoutedCluster(cluster.start(1, 2, 3), List.of(2));
        routed.createTarget("out", List.of(List.of(3, 1)));
        routed.edit("r.to=out");
        routed.simulation.runFor(1000);
        routed.write("a", "b");
        routed.simulation.runReady();
        // The copies are written, and the cursor that says so is not yet stored.
        cluster.kill(2);
        routed.simulation.runFor(10_000);
        var asked = new DescribeProducersRequest(List.of(new DescribeProducersRequest.Topic("out", List.of(0))));
        assertThat(routed.client()
                        .call(3, asked)
                        .topics()
                        .get(0)
                        .partitions()
                        .get(0)
                        .activeProducers())
                .isEmpty();
        assertThat(routed.values("out")).containsExactly("a", "b");

        cluster.start(2);
        cluster.awaitLeader(ORDERS, 2);
        routed.write("c");

        assertThat(routed.valuesAfter(2000, "out")).containsExactly("a", "b", "c");
    }

    @Test
    void aTargetWhoseCopiesAreAlreadyDeletedDoesNotGetThemAgain() {
        var routed = new RoutedCluster(RoutedCluster.brokers(5).start(1, 2, 3), List.of(2));
        routed.createTarget("out", List.of(List.of(3, 1)));
        routed.edit("r.to=out");
        routed.simulation.runFor(1000);
        routed.write("a", "b");
        routed.simulation.runReady();
        routed.cluster.kill(2);
        routed.simulation.runFor(3000);
        assertThat(routed.deleteRecords(OUT, 2)).isEqualTo(ErrorCode.NONE);

        routed.cluster.start(2);
        routed.cluster.awaitLeader(ORDERS, 2);
        routed.write("c");

        assertThat(routed.valuesAfter(2000, "out")).containsExactly("c");
    }

    @Test
    void aTargetWhoseZnodeIsLostAndPutBackGetsNoCopyAgain() {
        var routed = new RoutedCluster(RoutedCluster.brokers(5).start(1, 2, 3), List.of(2));
        routed.createTarget("out", List.of(List.of(3, 1)));
        routed.edit("r.to=out");
        routed.simulation.runFor(1000);
        routed.write("a", "b");
        routed.simulation.runReady();
        routed.cluster.kill(2);
        String znode = routed.cluster.zooKeeper.text("/brokers/topics/out").orElseThrow();
        routed.cluster.zooKeeper.delete("/brokers/topics/out");
        routed.simulation.runFor(3000);
        routed.cluster.start(2);
        routed.cluster.awaitLeader(ORDERS, 2);
        routed.simulation.runFor(2000);

        routed.cluster.zooKeeper.put("/brokers/topics/out", znode);
        routed.cluster.zooKeeper.delete("/controller");
        routed.simulation.runFor(2000);
        routed.write("c");

        assertThat(routed.valuesAfter(10_000, "out")).containsExactly("a", "b", "c");
    }

    @Test
    void anOfflineTargetIsWaitedFor() {
        var routed = RoutedCluster.ofThree();
        routed.createTarget("out", List.of(List.of(3)));
        routed.edit("r.to=out");
        routed.write("a");
        routed.simulation.runFor(1000);
        routed.cluster.stop(3);
        routed.write("b", "c rookery-delay-ms=1000");
        routed.simulation.runFor(5000);
        assertThat(routed.progress("r").trouble()).contains("out-0 has no leader");

        routed.cluster.start(3);

        assertThat(routed.valuesAfter(3000, "out")).containsExactly("a", "b", "c");
    }

    @Test
    void aFollowerTakesOverWithoutReadingTheBacklogAgain() {
        var routed = RoutedCluster.ofThree();
        routed.createTarget("out", List.of(List.of(1, 3, 2)));
        routed.edit("r.to=out", "r.delay.ms=30000");
        List<String> values = numbered("v", 3000);
        routed.write(routed.keyed(values));
        routed.simulation.runFor(25_000);
        assertThat(routed.timerFiles(3)).hasSize(2);
        routed.cluster.stop(3);
        routed.cluster.start(3);
        routed.cluster.awaitIsr(ORDERS, 1, 2, 3);
        var logReads = new AtomicInteger();
        routed.cluster.disk(3).failWhen((operation, path) -> {
            logReads.addAndGet(
                    operation == MemoryDisk.Operation.READ
                                    && path.startsWith("/data/orders-0")
                                    && path.toString().endsWith(".log")
                            ? 1
                            : 0);
            return false;
        });

        routed.cluster.kill(2);

        assertThat(routed.valuesAfter(6000, "out")).isEqualTo(values);
        assertThat(routed.cluster.leader(ORDERS)).isEqualTo(3);
        assertThat(logReads).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void timersThatAreLostOrDamagedAreMadeAgain(boolean isDeleted) throws IOException {
        var routed = RoutedCluster.ofThree();
        routed.createTarget("out");
        routed.edit("r.to=out", "r.delay.ms=20000");
        List<String> values = numbered("v", 3000);
        routed.write(routed.keyed(values));
        routed.simulation.runFor(15_000);

        Path run = Path.of("/data/orders-0", routed.timerFiles(2).get(0));
        if (isDeleted) {
            routed.cluster.disk(2).delete(run);
        } else {
            routed.cluster.disk(2).rot(run, 100_000, 1);
        }

        assertThat(routed.valuesAfter(7000, "out")).isEqualTo(values);
    }

    @Test
    void recordsThatTakeTheOffsetsOfLostOnesAreNotTakenForDone() {
        var routed = new RoutedCluster(
                RoutedCluster.brokers(5).start(1, 2, 3, 4, 5),
                List.of(4, 5),
                "unclean.leader.election.enable=true",
                "min.insync.replicas=1");
        routed.createTarget("out");
        routed.edit("r.to=out");
        routed.write("kept rookery-delay-ms=40000");
        routed.cluster.stop(5);
        routed.write("copied", "lost rookery-delay-ms=40000");
        routed.simulation.runFor(12_000);
        routed.cluster.stop(4);
        routed.cluster.start(5);
        routed.cluster.awaitLeader(ORDERS, 5);

        routed.write("new", "newer rookery-delay-ms=40000");
        routed.cluster.start(4);
        routed.cluster.awaitIsr(ORDERS, 4, 5);
        routed.cluster.stop(5);

        assertThat(routed.valuesAfter(45_000, "out")).containsExactly("copied", "new", "kept", "newer");
    }

    @ParameterizedTest
    @CsvSource({"0, 20000", "0, 3600000", "-20000, 0", "20000, 0", "0, -20000"})
    void noRecordIsEarlyAfterAFailoverToAnotherClock(long oldLeaderAhead, long newLeaderAhead) {
        var routed = new RoutedCluster(
                RoutedCluster.brokers(2)
                        .withClockAhead(2, oldLeaderAhead)
                        .withClockAhead(3, newLeaderAhead)
                        .start(1, 2, 3),
                List.of(2, 3, 1));
        routed.createTarget("out", List.of(List.of(1, 2, 3)), "message.timestamp.type=LogAppendTime");
        routed.edit("r.to=out", "r.delay.ms=10000");
        routed.simulation.runFor(2000);
        long first = routed.simulation.wallMillis();
        routed.write("before");
        routed.cluster.kill(2);
        routed.cluster.awaitLeader(ORDERS, 3);
        long second = routed.simulation.wallMillis();
        routed.write("after", "at rookery-deliver-at=" + (second + 5000), "now rookery-delay-ms=0");

        assertThat(routed.valuesAfter(2000, "out")).containsExactly("now");
        routed.simulation.runFor(30_000);

        Map<String, Long> due =
                Map.of("before", first + 10_000, "after", second + 10_000, "at", second + 5000, "now", second);
        // What a broker takes while its clock is an hour ahead is due an hour late.
        assertThat(routed.copies("out"))
                .hasSize(newLeaderAhead > 60_000 ? 3 : 4)
                .allSatisfy(copy ->
                        assertThat(copy.timestamp() - due.get(copy.value())).isBetween(0L, 20_100L));
    }

    @Test
    void aClockThatIsSetBackMakesNoNewRecordEarly() {
        var routed = new RoutedCluster(
                new SimulatedCluster(1)
                        .withoutReplicationSettings()
                        .withClockAhead(1, 3_600_000)
                        .start(1),
                List.of(1));
        routed.createTarget("out", List.of(List.of(1)));
        routed.edit("r.to=out", "r.delay.ms=5000");
        routed.write("ahead");
        assertThat(routed.valuesAfter(6000, "out")).containsExactly("ahead");

        routed.cluster.stop(1);
        routed.cluster.withClockAhead(1, 0).start(1);
        routed.cluster.awaitLeader(ORDERS, 1);
        routed.write("later", "now rookery-delay-ms=0");

        assertThat(routed.valuesAfter(4999, "out")).containsExactly("ahead", "now");
        routed.cluster.kill(1);
        routed.cluster.start(1);
        assertThat(routed.valuesAfter(3000, "out")).containsExactly("ahead", "now", "later");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBatchWithADamagedValueOrOffsetIsNotCopied(boolean inOffset) {
        var routed = RoutedCluster.ofThree();
        routed.createTarget("out");
        routed.write("intact");
        int lastLetterAt = routed.cluster.bytesOn(2, ORDERS).readableBytes() - 2;
        routed.cluster.disk(2).rot(Path.of("/data/orders-0/00000000000000000000.log"), inOffset ? 6 : lastLetterAt, 1);

        routed.edit("r.to=out", "r.from.beginning=true");

        assertThat(routed.valuesAfter(1000, "out")).isEmpty();
        assertThat(routed.progress("r").trouble()).contains("offset 0 of orders-0 is damaged");
        routed.cluster.stop(2);
        assertThat(routed.valuesAfter(3000, "out")).containsExactly("intact");
    }

    @Test
    void aStepThatFollowsADeletionOfUnreadRecordsIsNotRepeated() {
        var routed = new RoutedCluster(RoutedCluster.brokers(5).start(1, 2, 3), List.of(2));
        routed.write("before");
        routed.edit("r.to=out", "r.discard.backlog=true");
        routed.simulation.runFor(1000);
        routed.cluster.stop(2);
        routed.cluster.start(2);
        routed.cluster.awaitLeader(ORDERS, 2);
        routed.write("deleted", "a");
        assertThat(routed.deleteRecords(ORDERS, 2)).isEqualTo(ErrorCode.NONE);
        routed.createTarget("out", List.of(List.of(3, 1)));
        routed.cluster.runUntil(() -> !routed.cluster.logOn(1, OUT).isEmpty());

        routed.cluster.kill(2);
        routed.cluster.start(2);

        assertThat(routed.valuesAfter(5000, "out")).containsExactly("a");
    }

    @Test
    void whatIsOwedBelowTheRoutesStartAfterATruncationIsNotDeleted() {
        var routed = new RoutedCluster(
                RoutedCluster.brokers(5).start(1, 2, 3, 4, 5),
                List.of(4, 5),
                "unclean.leader.election.enable=true",
                "min.insync.replicas=1");
        routed.createTarget("out");
        routed.cluster.stop(5);
        routed.write("lost", "lost too");
        routed.edit("r.to=out");
        routed.cluster.stop(4);
        routed.cluster.start(5);
        routed.cluster.awaitLeader(ORDERS, 5);
        routed.write("owed rookery-delay-ms=40000");
        routed.simulation.runFor(2000);

        assertThat(routed.deleteRecords(ORDERS, 1)).isEqualTo(ErrorCode.POLICY_VIOLATION);
        assertThat(routed.deleteTopic("orders").code()).isEqualTo(ErrorCode.POLICY_VIOLATION);
    }
}
