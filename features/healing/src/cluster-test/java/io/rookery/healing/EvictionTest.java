package io.rookery.healing;

import static io.rookery.simulator.SimulatedClient.ALL;
import static io.rookery.simulator.SimulatedCluster.host;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.FindCoordinatorRequest;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.registry.MemoryZooKeeper;
import io.rookery.simulator.HttpReader;
import io.rookery.simulator.SimulatedClient;
import io.rookery.simulator.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who is evicted, and above all who is not. */
class EvictionTest {
    private static final int WITHIN_A_SESSION_MILLIS = MemoryZooKeeper.SESSION_TIMEOUT_MILLIS - 1000;

    private final SimulatedCluster cluster = new SimulatedCluster(5);
    private final SimulatedClient client = cluster.newClient();

    @Test
    void aRegistrationSaysThatItIsRookerys() {
        cluster.with(2, "rookery.failover.enable", false).start(1, 2);

        assertThat(registration(1)).containsPattern("\"rookery\":\\{\"version\":\"[^\"]+\".*\"lease\":\"1-");
        assertThat(registration(2)).contains("\"rookery\":{\"version\":").doesNotContain("lease");
    }

    @Test
    void aDeadBrokerIsEvictedOnceAndAStoppedOneNotAtAll() {
        cluster.start(1, 2, 3, 4);

        cluster.stop(4);
        cluster.kill(2);
        cluster.simulation.runFor(5000);

        assertThat(registered()).containsExactly("1", "3");
        assertThat(cluster.zooKeeper.children("/rookery/leases")).hasSize(2);
        assertThat(evictions()).isEqualTo(1);
    }

    @Test
    void aBrokerWithoutALeaseIsLeftToItsSessionAsKafkasAre() {
        cluster.with(2, "rookery.failover.enable", false).start(1, 2, 3);

        cluster.kill(2);

        cluster.simulation.runFor(WITHIN_A_SESSION_MILLIS);
        assertThat(registered()).contains("2");
        cluster.runUntil(() -> !registered().contains("2"));
        assertThat(evictions()).isZero();
    }

    @Test
    void aControllerThatTakesNoPartSeesAnOrdinaryDeath() {
        cluster.with(1, "rookery.failover.enable", false).start(1, 2, 3);
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));

        cluster.kill(2);
        cluster.simulation.runFor(300);

        assertThat(client.produce(3, orders, ALL, "after")).isEqualTo("NONE@0");
        assertThat(cluster.zooKeeper.text("/controller_epoch")).contains("1");
    }

    @Test
    void aBrokerProbesOnlyTwoOthersAndYetARunOfDeadOnesIsFound() {
        cluster.start(IntStream.rangeClosed(1, 8).toArray()).settle();
        List<Integer> accusers = new ArrayList<>();
        for (int id : cluster.running()) {
            cluster.session(id).beforeWrite(operations -> accusers.add(id));
        }

        cluster.threads(6).pause();
        cluster.simulation.runFor(1000);
        cluster.threads(6).resume();
        assertThat(accusers).isNotEmpty().isSubsetOf(4, 5);

        List.of(3, 4, 5).forEach(cluster::kill);
        cluster.simulation.runFor(600);
        assertThat(registered()).containsExactly("1", "2", "6", "7", "8");
    }

    @Test
    void anIdleClusterWritesNothingToZooKeeper() {
        cluster.start(1, 2, 3).settle();
        List<Object> writes = new ArrayList<>();
        cluster.running().forEach(id -> cluster.session(id).beforeWrite(writes::add));

        cluster.simulation.runFor(60_000);

        assertThat(writes).isEmpty();
    }

    @Test
    void nobodyIsEvictedWhenEveryThreadIsSlowToGetACore() {
        cluster.start(1, 2, 3);
        cluster.running()
                .forEach(id -> cluster.threads(id)
                        .stallFor(() -> cluster.simulation.random().nextInt(200)));

        assertNobodyIsEvicted();
    }

    @Test
    void aPauseOfASecondIsForgiven() {
        cluster.start(1, 2, 3);

        for (int phase = 0; phase < 250; phase += 25) {
            cluster.simulation.runFor(1000 + phase);
            pause(1200, 2);
        }

        assertNobodyIsEvicted();
    }

    @ParameterizedTest(name = "{0} ms after the suspect")
    @ValueSource(ints = {0, 300, 600, 900, 1200})
    void nobodyIsEvictedWhenTheWholeMachinePauses(int headStartMillis) {
        cluster.start(1, 2, 3).simulation.runFor(1000);

        cluster.threads(2).pause();
        cluster.simulation.runFor(headStartMillis);
        pause(10_000, 1, 3);
        cluster.simulation.runFor(700);
        cluster.threads(2).resume();

        assertNobodyIsEvicted();
    }

    @Test
    void anAccuserThatPausedEvictsNobody() {
        cluster.start(1, 2, 3).simulation.runFor(1000);
        List<String> others = List.of(registration(1), registration(3));

        pause(10_000, 2);
        cluster.simulation.runFor(10_000);

        assertThat(List.of(registration(1), registration(3))).isEqualTo(others);
        assertThat(evictionsBy(2)).isZero();
        assertThat(registered()).contains("2");
    }

    @Test
    void nobodyIsEvictedWhenOnlyTheLinksBetweenBrokersAreCut() {
        cluster.start(1, 2, 3).cutFromPeers(2);

        assertNobodyIsEvicted();
    }

    @Test
    void aLiveBrokerBehindAFirewallThatRefusesConnectionsStays() {
        cluster.start(1, 2).network.refuseConnections(host(2));
        cluster.start(3);

        assertNobodyIsEvicted();
    }

    @Test
    void aBrokerThatIsOutOfReachIsStillEvictedWhenItDies() {
        cluster.start(1, 2, 3).cutFromPeers(2);
        cluster.simulation.runFor(5000);

        cluster.kill(2);
        cluster.simulation.runFor(9000);

        assertThat(registered()).containsExactly("1", "3");
    }

    @Test
    void aBrokerEvictedWhileAliveStepsDownAndRejoins() {
        cluster.start(1, 2, 3);
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        pause(2000, 2);
        cluster.cutFromPeers(2);
        cluster.simulation.runFor(100);

        // No controller has reached it.
        assertThat(client.produce(2, orders, 1, "stale")).startsWith("NOT_LEADER_OR_FOLLOWER");
        assertThat(client.produce(3, orders, ALL, "current")).isEqualTo("NONE@0");

        cluster.heal();
        cluster.awaitIsr(orders, 1, 2, 3);
        assertThat(cluster.logOn(2, orders)).containsExactly("current");
    }

    @Test
    void aCoordinatorEvictedWhileAliveServesNoStaleOffsets() {
        cluster.with("offsets.topic.num.partitions", 1).start(1, 2, 3);
        client.call(1, FindCoordinatorRequest.builder().key("billing").build(), 0);
        cluster.simulation.runFor(1000);
        int coordinator = cluster.leader(new TopicPartition("__consumer_offsets", 0));
        var fetch = OffsetFetchRequest.builder().groupId("billing").build();
        assertThat(client.call(coordinator, fetch, 7).errorCode()).isEqualTo(ErrorCode.NONE);

        pause(2000, coordinator);
        cluster.cutFromPeers(coordinator);
        cluster.simulation.runFor(100);

        assertThat(client.call(coordinator, fetch, 7).errorCode()).isEqualTo(ErrorCode.NOT_COORDINATOR);
    }

    @Test
    void anOnlyReplicaThatWasEvictedLeadsAgain() {
        cluster.start(1, 2, 3);
        TopicPartition orders = client.create("orders", List.of(1), "min.insync.replicas=1");

        pause(2000, 1);
        cluster.simulation.runFor(100);

        assertThat(evictions()).isEqualTo(1);
        assertThat(client.produce(1, orders, ALL, "again")).isEqualTo("NONE@0");
    }

    @Test
    void evictionsAreRateLimited() {
        cluster.with("rookery.failover.max.evictions.per.minute", 2).start(1, 2);

        for (int round = 0; round < 5; round++) {
            pause(5000, 2);
            cluster.simulation.runFor(1000);
        }
        assertThat(evictions()).isEqualTo(2);

        cluster.simulation.runFor(40_000);
        pause(5000, 2);
        assertThat(evictions()).isEqualTo(3);
    }

    @Test
    void aLongerSilenceCanBeAllowed() {
        cluster.with("rookery.failover.silence.ms", 6000).start(1, 2, 3);

        pause(4500, 2);
        cluster.simulation.runFor(1000);
        assertThat(evictions()).isZero();

        pause(6100, 2);
        assertThat(evictions()).isEqualTo(1);
    }

    @Test
    void leadersServeWhileZooKeeperIsDownAndKeepTheirPlacesWhenItReturns() {
        cluster.start(1, 2, 3);
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        String state = cluster.state(orders).toString();
        cluster.network.cut(host(1), host(3));
        cluster.simulation.runFor(3000);

        cluster.running().forEach(id -> cluster.session(id).suspend());
        cluster.simulation.runFor(120_000);
        assertThat(client.produce(2, orders, ALL, "meanwhile")).isEqualTo("NONE@0");
        for (int id : cluster.running()) {
            cluster.session(id).heal();
            cluster.simulation.runFor(1000);
        }

        assertNobodyIsEvicted();
        assertThat(cluster.state(orders)).hasToString(state);
    }

    @Test
    void aBrokerThatDiesWhileZooKeeperIsDownIsEvictedWhenItReturns() {
        cluster.start(1, 2, 3);
        TopicPartition orders = client.create("orders", List.of(2, 3, 1));
        cluster.running().forEach(id -> cluster.session(id).suspend());
        cluster.kill(2);
        cluster.simulation.runFor(60_000);

        cluster.heal();
        cluster.simulation.runFor(300);

        assertThat(client.produce(3, orders, ALL, "after")).isEqualTo("NONE@0");
    }

    private void pause(long millis, int... brokers) {
        IntStream.of(brokers).forEach(id -> cluster.threads(id).pause());
        cluster.simulation.runFor(millis);
        IntStream.of(brokers).forEach(id -> cluster.threads(id).resume());
    }

    private void assertNobodyIsEvicted() {
        cluster.simulation.runFor(60_000);
        assertThat(evictions()).isZero();
        assertThat(registered()).containsExactly("1", "2", "3");
    }

    private long evictions() {
        return cluster.running().stream().mapToLong(this::evictionsBy).sum();
    }

    private List<String> registered() {
        return cluster.zooKeeper.children("/brokers/ids");
    }

    private String registration(int broker) {
        return cluster.zooKeeper.text("/brokers/ids/" + broker).orElseThrow();
    }

    private long evictionsBy(int broker) {
        return new HttpReader(cluster, broker)
                .metrics()
                .get("rookery_evictions_total")
                .longValue();
    }
}
