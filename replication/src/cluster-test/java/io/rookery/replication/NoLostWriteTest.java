package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.IncrementalAlterConfigsRequest;
import io.rookery.registry.ZnodeOperation;
import io.rookery.runtime.MemoryDisk;
import io.rookery.simulator.Damage;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replicas lose records at the worst moments. Broker 4 is the controller, and holds none. */
class NoLostWriteTest {
    private static final long LONG_ENOUGH = 60_000;
    private static final Path DATA = Path.of("/data");

    private final SimulatedCluster cluster =
            new SimulatedCluster(5).with("auto.leader.rebalance.enable", false).start(4, 1, 2, 3);
    private final List<String> acknowledged = new ArrayList<>();
    private TopicPartition orders = cluster.newClient().create("orders", List.of(1, 2, 3));

    @Test
    void lastInSyncReplicaThatLostItsTailWaitsForAnEligibleOne() throws IOException {
        leaveOnlyTheLeader();
        cluster.kill(1);
        damage(1).keepBatches(orders, 1);

        cluster.start(1, 3);
        assertWaits();

        cluster.start(2).awaitLeader(orders, 2);
        assertNothingIsLost();
    }

    @Test
    void eligibleReplicaLeadsThoughTheLastInSyncOneNeverReturns() {
        leaveOnlyTheLeader();
        cluster.kill(1);

        cluster.start(3, 2).awaitIsr(orders, 2, 3);

        assertThat(cluster.newClient().read(2, orders)).isEqualTo(acknowledged);
    }

    @Test
    void lastInSyncReplicaLeadsAtOnceAfterCleanRestartsOrALostSession() {
        leaveOnlyTheLeader();
        for (int restart = 0; restart < 2; restart++) {
            cluster.stop(1);
            cluster.start(1).awaitLeader(orders, 1);
            cluster.session(1).expireSession();
            cluster.simulation.runFor(LONG_ENOUGH);
            assertThat(cluster.leader(orders)).isEqualTo(1);
        }
    }

    @Test
    void cleanRestartDoesNotMakeUpForTheCrashBeforeIt() throws IOException {
        leaveOnlyTheLeader();
        cluster.kill(1);
        damage(1).keepBatches(orders, 1);
        cluster.start(1).stop(1);

        cluster.start(1);
        assertWaits();

        cluster.start(2);
        assertNothingIsLost();
    }

    @Test
    void controllerThatMissedTheCrashLearnsOfItFromZooKeeper() throws IOException {
        leaveOnlyTheLeader();
        cluster.stop(4);
        cluster.kill(1);
        damage(1).erase(DATA);

        cluster.start(1, 4);
        assertWaits();

        cluster.start(2);
        assertNothingIsLost();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/data", "/data/orders-0", "/data/orders-0/00000000000000000000.log"})
    void filesThatVanishAfterACleanStopAreMissed(String lost) throws IOException {
        leaveOnlyTheLeader();
        cluster.stop(1);
        damage(1).erase(Path.of(lost));

        cluster.start(1);
        assertWaits();

        cluster.start(2);
        assertNothingIsLost();
    }

    @Test
    void logThatRecoveryCutsIsNotTrusted() throws IOException {
        leaveOnlyTheLeader();
        cluster.kill(1);
        damage(1).garbleBatch(orders, 1);

        cluster.start(1);
        assertThat(cluster.logOn(1, orders)).hasSize(1);
        assertWaits();

        cluster.start(2);
        assertNothingIsLost();
    }

    @Test
    void followerThatComesBackEmptyIsNotElected() throws IOException {
        write("a");
        cluster.stop(3);
        write("b");
        cluster.kill(2);
        damage(2).erase(DATA);
        cluster.cutFromPeers(1);
        cluster.start(2).kill(1);
        cluster.heal();
        assertWaits();

        cluster.start(1, 3);
        assertNothingIsLost();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void afterAllCrashAtOnceTheLongestLogLeads(int luckiest) throws IOException {
        write("a", "b", "c");
        cluster.stop(4);
        List.of(1, 2, 3).forEach(cluster::kill);
        cluster.simulation.runFor(LONG_ENOUGH);
        for (int broker = 1; broker <= 3; broker++) {
            damage(broker).keepBatches(orders, broker == luckiest ? 3 : broker - 1);
        }

        cluster.start(1, 2);
        assertWaits();

        cluster.start(3).awaitLeader(orders, luckiest);
        assertNothingIsLost();
    }

    @Test
    void laterEpochBeatsALongerLog() {
        orders = cluster.newClient().create("pair", List.of(1, 2));
        write("a");
        cluster.network.cut(SimulatedCluster.host(1), SimulatedCluster.host(2));
        List.of("x", "y", "z").forEach(value -> cluster.newClient().produce(1, orders, 1, value));
        cluster.kill(1);
        cluster.awaitLeader(orders, 2);
        cluster.newClient().produce(2, orders, 1, "later");
        cluster.kill(2);
        cluster.heal();

        cluster.start(1, 2).awaitIsr(orders, 1, 2);

        assertThat(cluster.logOn(1, orders)).containsExactly("a", "later");
    }

    @Test
    void operatorEndsTheWaitForAReplicaThatNeverReturnsAndGetsTheBestOfTheRest() throws IOException {
        leaveOnlyTheLeader();
        cluster.kill(1);
        damage(1).erase(DATA);
        cluster.start(1, 3);
        assertWaits();

        var unclean = ElectLeadersRequest.builder()
                .electionType((byte) 1)
                .topicPartitions(null)
                .build();
        cluster.newClient().call(4, unclean);

        cluster.awaitIsr(orders, 1, 3);
        assertThat(cluster.logOn(1, orders)).containsExactly("a");
    }

    @Test
    void withAMinimumOfOneTheLastReplicaLeadsAgainAfterACrash() {
        TopicPartition solo = cluster.newClient().create("solo", List.of(1));
        orders = cluster.newClient().create("loose", List.of(1, 2, 3), "min.insync.replicas=1");
        leaveOnlyTheLeader();
        write("only on 1");
        cluster.kill(1);
        cluster.start(2);
        assertWaits();

        cluster.start(1).awaitLeader(solo, 1);
        cluster.start(3);
        assertNothingIsLost();
    }

    @Test
    void loweredMinimumEndsTheEligibilityBeforeTheLeaderCommitsAlone() {
        leaveOnlyTheLeader();
        cluster.session(4).cutOff();
        setMinimum(1);
        assertThat(cluster.newClient().produce(1, orders, ALL, "too soon")).startsWith("NOT_ENOUGH_REPLICAS");

        cluster.heal();
        cluster.simulation.runFor(LONG_ENOUGH);
        write("only on 1");
        cluster.stop(1);
        cluster.start(2);
        assertWaits();

        cluster.start(1, 3);
        assertNothingIsLost();
    }

    @Test
    void raisedMinimumIsCappedAtTheReplicasAndKeepsThemAllEligible() {
        setMinimum(5);
        write("a");
        List.of(3, 2, 1).forEach(cluster::stop);

        cluster.start(3).awaitLeader(orders, 3);

        cluster.start(1, 2);
        assertNothingIsLost();
    }

    @Test
    void stateThatKafkaRewroteVouchesForNobodyOutsideItsIsr() {
        leaveOnlyTheLeader();
        List.of(1, 4).forEach(cluster::stop);
        String kafkas = "{\"version\":1,\"leader\":-1,\"leader_epoch\":9,\"controller_epoch\":1,\"isr\":[1]}";
        var rewrite =
                ZnodeOperation.set("/brokers/topics/orders/partitions/0/state", kafkas, ZnodeOperation.ANY_VERSION);
        cluster.simulation.resultOf(
                cluster.zooKeeper.connect(cluster.simulation.newScheduler()).write(List.of(rewrite)));

        cluster.start(2, 3);
        assertWaits();

        cluster.start(1);
        assertNothingIsLost();
    }

    @Test
    void failedDirectoryGoesOfflineAloneAndTheNextStartIsNotTrusted() {
        cluster.stop(1);
        cluster.with(1, "log.dirs", "/data,/more").start(1).awaitIsr(orders, 1, 2, 3);
        TopicPartition elsewhere = cluster.newClient().create("elsewhere", List.of(1, 2, 3));
        orders = cluster.newClient().create("second", List.of(1, 2, 3));
        leaveOnlyTheLeader();
        cluster.disk(1).failWhen((operation, path) -> operation == MemoryDisk.Operation.WRITE && path.startsWith(DATA));

        assertThat(cluster.newClient().produce(1, orders, 1, "x")).startsWith("KAFKA_STORAGE_ERROR");
        assertWaits();
        assertThat(cluster.newClient().produce(1, elsewhere, 1, "x")).startsWith("NONE");

        cluster.stop(1);
        cluster.start(1);
        assertWaits();
        cluster.start(2).awaitLeader(orders, 2);
        assertNothingIsLost();
    }

    /** Leaves the ISR at 1 alone. Broker 2 has every acknowledged record, and 3 lacks two. */
    private void leaveOnlyTheLeader() {
        write("a");
        cluster.stop(3);
        write("b", "c");
        cluster.stop(2);
        cluster.awaitIsr(orders, 1);
    }

    private void write(String... values) {
        for (String value : values) {
            assertThat(cluster.newClient().produce(cluster.leader(orders), orders, ALL, value))
                    .startsWith("NONE");
            acknowledged.add(value);
        }
    }

    private void setMinimum(int replicas) {
        var change =
                new IncrementalAlterConfigsRequest.Config("min.insync.replicas", (byte) 0, String.valueOf(replicas));
        var topic = new IncrementalAlterConfigsRequest.Resource((byte) 2, orders.topic(), List.of(change));
        var answer = cluster.newClient().call(1, new IncrementalAlterConfigsRequest(List.of(topic), false));
        assertThat(answer.responses().get(0).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.simulation.runFor(100);
    }

    private Damage damage(int broker) {
        return new Damage(cluster.disk(broker));
    }

    private void assertWaits() {
        cluster.simulation.runFor(LONG_ENOUGH);
        assertThat(cluster.leader(orders)).isEqualTo(-1);
    }

    private void assertNothingIsLost() {
        List.of(1, 2, 3).stream()
                .filter(broker -> !cluster.running().contains(broker))
                .forEach(cluster::start);
        cluster.awaitIsr(orders, 1, 2, 3);
        write("after");
        assertThat(cluster.newClient().read(cluster.leader(orders), orders)).isEqualTo(acknowledged);
        List.of(1, 2, 3)
                .forEach(broker -> assertThat(cluster.logOn(broker, orders)).isEqualTo(acknowledged));
    }
}
