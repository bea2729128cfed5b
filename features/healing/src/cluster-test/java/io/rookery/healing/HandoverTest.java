package io.rookery.healing;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.rookery.controller.ImpairedReplica;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.records.TestBatches;
import io.rookery.registry.ZnodePaths;
import io.rookery.runtime.Simulation;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Broker 1 leads "orders" on 1, 2 and 3, with a minimum ISR of 2 and the default time limits. */
class HandoverTest {
    private static final long PROMISED_MILLIS = 5000;
    private static final long LONG_ENOUGH = 20_000;

    private final SimulatedCluster cluster = new SimulatedCluster(17).with("rookery.handover.probe.bytes", 16);
    private final List<String> acknowledged = new ArrayList<>();
    private TopicPartition orders;

    /** Something that befalls one broker. */
    enum Trouble {
        CUT,
        CUT_OUTBOUND,
        CUT_INBOUND,
        SLOW_LINKS,
        HUNG_SYNCS;

        void inflict(SimulatedCluster cluster, int broker) {
            String own = SimulatedCluster.host(broker);
            List<String> others =
                    cluster.running().stream().map(SimulatedCluster::host).toList();
            switch (this) {
                case CUT -> cluster.cutFromPeers(broker);
                case CUT_OUTBOUND -> others.forEach(other -> cluster.network.cutOneWay(own, other));
                case CUT_INBOUND -> others.forEach(other -> cluster.network.cutOneWay(other, own));
                case SLOW_LINKS -> others.forEach(other -> cluster.network.slowOneWay(own, other, 2000));
                case HUNG_SYNCS -> cluster.threads(broker).diskWorkers().block();
            }
        }
    }

    static Stream<Arguments> troubles() {
        return Stream.of(Trouble.values())
                .flatMap(trouble -> Stream.of(1, 2, 4)
                        .flatMap(controller ->
                                Stream.of(true, false).map(probes -> Arguments.of(trouble, controller, probes))));
    }

    @ParameterizedTest(name = "{0}, controller {1}, failure detection {2}")
    @MethodSource("troubles")
    void writesResumeForAClientThatAsksOnlyTheOldLeader(Trouble trouble, int controller, boolean probes) {
        cluster.with("rookery.failover.enable", probes).with("log.flush.interval.messages", 1);
        start(controller);
        trouble.inflict(cluster, 1);

        // Over a slow link, the first write still gets through. A second is left for a real client's back-off.
        assertThat(millisToWrite() + millisToWrite()).isLessThan(PROMISED_MILLIS - 1000);

        assertThat(cluster.leader(orders)).isEqualTo(2);
        assertThat(cluster.isr(orders)).containsExactlyInAnyOrder(2, 3);
        assertThat(cluster.logOn(2, orders)).containsAll(acknowledged);
        assertThat(handovers()).isOne();
        assertThat(metric(1, "rookery_broker_impaired")).isOne();
        assertThat(cluster.newClient().metadata(1).controllerId()).isNotEqualTo(1);
    }

    @Test
    void followersAreEnoughToShowThatTheLeaderIsCutOff() {
        start(4);
        TopicPartition reachable = cluster.newClient().create("reachable", List.of(1, 4));
        cut(1, 2);
        cut(1, 3);

        assertThat(millisToWrite()).isLessThan(PROMISED_MILLIS);
        cluster.simulation.runFor(LONG_ENOUGH);
        assertThat(cluster.leader(reachable)).isOne();
    }

    @Test
    void diskWhoseEverySyncIsSlowIsGivenUp() {
        cluster.with("log.flush.interval.messages", 1);
        start(2);
        Simulation.Pool disk = cluster.threads(1).diskWorkers();
        SimulatedClient client = cluster.newClient();

        for (int round = 0; round < 2; round++) {
            disk.block();
            client.startProduce(1, orders, ALL, batch("slow"));
            cluster.simulation.runFor(1900);
            disk.unblock();
            cluster.simulation.runReady();
        }

        assertThat(cluster.leader(orders)).isEqualTo(2);
    }

    @Test
    void diskOnWhichASegmentRollHangsIsGivenUp() {
        cluster.with("log.segment.bytes", 1024);
        start(2);
        Trouble.HUNG_SYNCS.inflict(cluster, 1);

        var rolling = cluster.newClient().startProduce(1, orders, ALL, batch("x".repeat(900)));
        cluster.simulation.runFor(PROMISED_MILLIS - 1000);

        assertThat(cluster.leader(orders)).isEqualTo(2);
        assertThat(rolling).isCompletedExceptionally();
    }

    @Test
    void leaderThatHasShrunkItsIsrToItselfIsStillReplaced() {
        cluster.with("replica.lag.time.max.ms", 2000).with("rookery.failover.enable", false);
        start(4);
        cut(1, 2);
        cut(1, 3);
        cut(2, 3);
        cut(2, 4);
        cut(3, 4);
        assertThat(cluster.newClient().produce(1, orders, ALL, "refused")).startsWith("NOT_ENOUGH_REPLICAS");
        assertThat(cluster.isr(orders)).containsExactly(1);

        cluster.network.heal();
        cut(1, 2);
        cut(1, 3);

        assertThat(millisToWrite()).isLessThan(PROMISED_MILLIS);
        assertThat(cluster.isr(orders)).containsExactlyInAnyOrder(2, 3);
    }

    @Test
    void leaderThatLosesItsFollowersOneAfterTheOtherIsReplaced() {
        start(4);
        cut(1, 3);
        write();
        assertThat(cluster.isr(orders)).containsExactly(1, 2);
        cut(1, 2);

        assertThat(millisToWrite()).isLessThan(PROMISED_MILLIS);
        cluster.awaitIsr(orders, 2, 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void followerThatIsCutOffLeavesTheIsrAndTheLeaderStays(int controller) {
        start(controller);
        cluster.cutFromPeers(3);

        assertThat(millisToWrite()).isLessThan(PROMISED_MILLIS);
        assertThat(cluster.isr(orders)).containsExactly(1, 2);
        assertNothingMoves();
    }

    @Test
    void oneBrokenLinkIsNobodysFault() {
        start(3);
        TopicPartition pair = cluster.newClient().create("pair", List.of(1, 2), "min.insync.replicas=1");
        cut(1, 2);
        cluster.newClient().startProduce(1, pair, ALL, batch("waits"));

        assertNothingMoves();
        assertThat(metric(1, "rookery_peer_checks_total")).isPositive();
    }

    @Test
    void leaderStaysWhenBothItsFollowersAreAtFault() {
        start(4);
        cluster.cutFromPeers(2);
        cluster.cutFromPeers(3);

        assertNothingMoves();
    }

    @Test
    void nothingMovesWhenEveryLinkIsSlow() {
        start(2);
        cluster.network.delayBy(() -> 1500);

        assertNothingMoves();
        assertThat(metric(1, "rookery_peer_checks_total")).isPositive();
    }

    @Test
    void nothingMovesWhenEveryDiskIsSlow() {
        cluster.with("log.flush.interval.messages", 1);
        start(2);
        cluster.running().forEach(broker -> Trouble.HUNG_SYNCS.inflict(cluster, broker));

        assertNothingMoves();
        assertThat(metric(1, "rookery_peer_checks_total")).isPositive();
    }

    @Test
    void nothingMovesWhenEveryThreadWaitsForACore() {
        cluster.with("rookery.failover.enable", false).with("log.flush.interval.messages", 1);
        start(2);
        cluster.running()
                .forEach(broker -> cluster.threads(broker)
                        .stallFor(() -> cluster.simulation.random().nextInt(400)));

        assertNothingMoves();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "2", "23", "123"})
    void pausesMoveNothing(String brokers) {
        cluster.with("rookery.failover.enable", false);
        start(3);
        List<Simulation.Threads> paused =
                brokers.chars().mapToObj(digit -> cluster.threads(digit - '0')).toList();

        for (int millis = 500; millis <= 6000; millis += 500) {
            cluster.newClient().startProduce(1, orders, ALL, batch("paused"));
            cluster.simulation.runSteps(millis / 100);
            paused.forEach(Simulation.Threads::pause);
            cluster.simulation.runFor(millis);
            paused.forEach(Simulation.Threads::resume);
            cluster.simulation.runFor(200);
        }

        assertNothingMoves();
    }

    @Test
    void leaderThatPausesDuringItsCheckDiscardsTheAnswers() {
        cluster.with("rookery.failover.enable", false);
        start(3);
        cluster.cutFromPeers(1);
        cluster.newClient().startProduce(1, orders, ALL, batch("waits"));
        cluster.runUntil(
                () -> !cluster.zooKeeper.children(ZnodePaths.PEER_CHECKS).isEmpty());
        cluster.threads(1).pause();
        cluster.simulation.runFor(3000);

        cluster.threads(1).resume();
        cluster.simulation.runFor(1000);
        cluster.heal();

        assertNothingMoves();
    }

    @Test
    void wellClusterAsksAndWritesNothing() {
        start(1);

        assertNothingMoves();
        assertThat(metric(1, "rookery_peer_checks_total")).isZero();
        assertThat(cluster.zooKeeper.text(ZnodePaths.HANDOVER)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void recordsThatOnlyTheOldLeaderHasAcknowledgedAreFewAndAreSetAside(boolean restarts) {
        start(2);
        cluster.cutFromPeers(1);

        List<String> stranded = writeWithLeaderAcksUntilReplaced();
        assertThat(stranded).hasSizeBetween(1, 6);
        write();
        if (restarts) {
            cluster.kill(1);
        }
        cluster.heal();
        if (restarts) {
            cluster.start(1);
        }
        cluster.awaitIsr(orders, 1, 2, 3);

        assertThat(cluster.logOn(1, orders)).isEqualTo(cluster.logOn(2, orders));
        assertThat(cluster.metrics(1).logs().strays().all()).singleElement().satisfies(stray -> {
            assertThat(stray.offsets().start()).isOne();
            assertThat(stray.offsets().end()).isGreaterThanOrEqualTo(1 + stranded.size());
        });
        cluster.runUntil(
                () -> cluster.zooKeeper.children(ZnodePaths.UNCOPIED_WRITES).isEmpty());
    }

    @Test
    void recordsThatTheLeaderAcknowledgedAloneBeforeItsRestartAreSetAsideToo() {
        start(4);
        cluster.stop(2);
        cluster.stop(3);
        assertThat(cluster.newClient().produce(1, orders, 1, "alone")).isEqualTo("NONE@1");
        cluster.stop(1);
        cluster.start(1);
        cluster.awaitLeader(orders, 1);
        cut(1, 2);
        cut(1, 3);
        cluster.start(2, 3);
        write();

        cluster.heal();
        cluster.awaitIsr(orders, 1, 2, 3);

        assertThat(cluster.metrics(1).logs().strays().all())
                .singleElement()
                .satisfies(stray -> assertThat(stray.offsets().start()).isOne());
    }

    @Test
    void recordsThatNobodyWasPromisedAreJustCut() {
        start(2);
        cluster.cutFromPeers(1);
        write();

        cluster.heal();
        cluster.awaitIsr(orders, 1, 2, 3);

        assertThat(cluster.metrics(1).logs().strays().all()).isEmpty();
    }

    @Test
    void leaderWithASlowDiskLosesNoRecordThatItHasAcknowledgedAlone() {
        start(2);
        TopicPartition synced = cluster.newClient().create("synced", List.of(1, 2, 3), "flush.messages=1");
        cluster.network.delayBy(() -> 40);
        Trouble.HUNG_SYNCS.inflict(cluster, 1);
        cluster.newClient().startProduce(1, synced, ALL, batch("hangs"));

        List<String> written = writeWithLeaderAcksUntilReplaced();

        assertThat(written).hasSizeGreaterThan(20).isSubsetOf(cluster.logOn(2, orders));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void slowLeaderWaitsForFollowersThatAreCatchingUpOnWhatItHasAcknowledged(boolean leaveIsr) {
        cluster.with("replica.fetch.max.bytes", 1).with("replica.lag.time.max.ms", leaveIsr ? 1000 : 30_000);
        start(2);
        TopicPartition synced = cluster.newClient().create("synced", List.of(1, 2, 3), "flush.messages=1");
        cluster.network.delayBy(() -> 40);
        Trouble.HUNG_SYNCS.inflict(cluster, 1);
        cluster.newClient().startProduce(1, synced, ALL, batch("hangs"));
        cluster.simulation.runFor(1000);
        for (int index = 0; index < 100; index++) {
            String value = "burst " + index;
            cluster.newClient().startProduce(1, orders, 1, batch(value)).thenAccept(outcome -> {
                if (outcome.startsWith("NONE")) {
                    acknowledged.add(value);
                }
            });
        }

        cluster.awaitLeader(orders, 2);

        assertThat(acknowledged).hasSize(101).isSubsetOf(cluster.logOn(2, orders));
    }

    @Test
    void longSyncOfASoleCopyOnAGoodDiskMovesNothing() {
        start(2);
        TopicPartition alone = cluster.newClient().create("alone", List.of(1));
        cluster.newClient().produce(1, alone, ALL, "first");

        cluster.metrics(1).replicas().get(alone).progress().flushes().begin();

        assertNothingMoves();
        assertThat(metric(1, "rookery_peer_checks_total")).isPositive();
    }

    @Test
    void leaderAcksGoOnOnceTheFollowersAreFoundToBeAtFault() {
        cluster.with("rookery.failover.enable", false);
        start(4);
        cluster.threads(2).pause();
        cluster.threads(3).pause();
        cluster.newClient().produce(1, orders, 1, "first");
        cluster.simulation.runFor(800);

        var held = cluster.newClient().startProduce(1, orders, 1, batch("held"));
        cluster.simulation.runFor(500);
        assertThat(held).isNotDone();
        cluster.simulation.runFor(2500);

        assertThat(held).isCompletedWithValue("NONE@2");
        long before = now();
        cluster.newClient().produce(1, orders, 1, "prompt");
        assertThat(now() - before).isLessThan(100);
    }

    @Test
    void leadershipReturnsOnlyAfterRecoveryWhichTakesLongerEachTime() {
        cluster.with("leader.imbalance.check.interval.seconds", 1);
        start(2);
        List<Long> waits = new ArrayList<>();

        for (int relapse = 0; relapse < 3; relapse++) {
            Trouble.SLOW_LINKS.inflict(cluster, 1);
            write();
            cluster.newClient().call(2, new ElectLeadersRequest((byte) 0, null, 1000));
            cluster.simulation.runFor(LONG_ENOUGH);
            assertThat(cluster.isr(orders)).containsExactlyInAnyOrder(2, 3);
            assertThat(millisToWrite()).isLessThan(100);
            cluster.heal();
            long healed = now();
            cluster.awaitLeader(orders, 1);
            waits.add((now() - healed) / 10_000);
        }

        assertThat(waits).containsExactly(1L, 2L, 4L);
        assertThat(handovers()).isEqualTo(3);
        cluster.simulation.runFor(LONG_ENOUGH);
        assertThat(List.of(ZnodePaths.PEER_CHECKS, ZnodePaths.PEER_CHECK_ANSWERS, ZnodePaths.IMPAIRED_BROKERS))
                .allSatisfy(
                        folder -> assertThat(cluster.zooKeeper.children(folder)).isEmpty());
    }

    @Test
    void newControllerKeepsASlowBrokerFromLeading() {
        cluster.with("leader.imbalance.check.interval.seconds", 1).with("log.flush.interval.messages", 1);
        start(4);
        Trouble.HUNG_SYNCS.inflict(cluster, 1);
        write();

        cluster.stop(4);
        cluster.simulation.runFor(LONG_ENOUGH);

        int controller = cluster.newClient().metadata(2).controllerId();
        assertThat(cluster.leader(orders)).isEqualTo(2);
        assertThat(cluster.simulation.resultOf(
                        cluster.metrics(controller).controller().impairedReplicas()))
                .containsExactly(new ImpairedReplica(orders, 1, Impairment.SLOW));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void brokerOfAnEarlierReleaseIsNeitherAskedNorReliedOn(int earlier) {
        start(2);
        String path = ZnodePaths.broker(earlier);
        cluster.zooKeeper.put(path, cluster.zooKeeper.text(path).orElseThrow().replace("own_apis", "unknown"));
        cluster.cutFromPeers(1);

        assertNothingMoves();
        assertThat(new HttpReader(cluster, earlier).metrics())
                .doesNotContainKey("rookery_requests_total{api=\"echo\"}");
    }

    @Test
    void brokerThatIsToldNotToStaysTheLeader() {
        cluster.with(1, "rookery.handover.enable", false);
        start(2);
        cluster.cutFromPeers(1);

        assertNothingMoves();
    }

    /** Broker 4 runs only if it is the controller. */
    private void start(int controller) {
        cluster.start(IntStream.of(controller, 1, 2, 3).distinct().toArray());
        orders = cluster.newClient().create("orders", List.of(1, 2, 3));
        write();
        cluster.simulation.runFor(10_000);
    }

    private long millisToWrite() {
        long start = now();
        write();
        return now() - start;
    }

    /** As a client that has no time-out, and is connected to broker 1 alone. */
    private void write() {
        SimulatedClient client = cluster.newClient();
        String value = "record " + acknowledged.size();
        for (int attempt = 0; attempt < 300; attempt++) {
            int leader = client.metadata(1).topics().stream()
                    .filter(topic -> "orders".equals(topic.name()))
                    .findFirst()
                    .orElseThrow()
                    .partitions()
                    .get(0)
                    .leaderId();
            if (client.produce(leader, orders, ALL, value).startsWith("NONE")) {
                acknowledged.add(value);
                return;
            }
            cluster.simulation.runFor(100);
        }
        throw new AssertionError("No write succeeds in " + cluster.state(orders));
    }

    /** Ten a second. Returns those that were acknowledged. */
    private List<String> writeWithLeaderAcksUntilReplaced() {
        SimulatedClient client = cluster.newClient();
        List<String> written = new ArrayList<>();
        for (int index = 0; index < PROMISED_MILLIS / 100; index++) {
            String value = "alone " + index;
            client.startProduce(1, orders, 1, batch(value)).thenAccept(outcome -> {
                if (outcome.startsWith("NONE")) {
                    written.add(value);
                }
            });
            cluster.simulation.runFor(100);
        }
        assertThat(cluster.leader(orders)).isEqualTo(2);
        return written;
    }

    private void assertNothingMoves() {
        SimulatedClient client = cluster.newClient();
        for (long end = now() + LONG_ENOUGH; now() < end; cluster.simulation.runFor(500)) {
            client.startProduce(1, orders, ALL, batch("steady"));
            assertThat(cluster.leader(orders)).isOne();
        }
        assertThat(handovers()).isZero();
    }

    private void cut(int broker, int other) {
        cluster.network.cut(SimulatedCluster.host(broker), SimulatedCluster.host(other));
    }

    private long handovers() {
        return cluster.running().stream()
                .mapToLong(broker ->
                        cluster.metrics(broker).controller().handovers().count())
                .sum();
    }

    private double metric(int broker, String name) {
        return new HttpReader(cluster, broker).metrics().get(name);
    }

    private ByteBuf batch(String value) {
        return TestBatches.at(cluster.simulation.wallMillis(), value);
    }

    private long now() {
        return cluster.simulation.monotonicMillis();
    }
}
