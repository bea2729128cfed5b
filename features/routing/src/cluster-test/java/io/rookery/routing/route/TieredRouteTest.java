package io.rookery.routing.route;

import static io.rookery.routing.route.RoutedCluster.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.simulator.SimulatedCluster;
import io.rookery.tiering.RemoteOnly;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Routes whose source has its records only in remote storage. */
class TieredRouteTest {
    private final SimulatedCluster cluster = RoutedCluster.brokers(3);
    private final RemoteOnly remote = new RemoteOnly(cluster);
    private final RoutedCluster routed = new RoutedCluster(
            cluster.start(1, 2, 3), List.of(2, 3, 1), RemoteOnly.settings("rookery.record.ttl.enable=true"));

    @BeforeEach
    void createTarget() {
        routed.createTarget("out");
    }

    @Test
    void aRouteFromTheBeginningWaitsForTheStoreAndSkipsOnlyWhatHasExpired() {
        routed.write("a", "gone rookery-ttl-ms=1");
        remote.awaitOffload(ORDERS);
        routed.write("b");
        remote.awaitOffload(ORDERS);
        remote.fail();

        routed.edit("all.to=out", "all.from.beginning=true");
        routed.write("c");
        assertThat(routed.valuesAfter(5000, "out")).isEmpty();
        remote.bucket.heal();

        assertThat(routed.valuesAfter(30_000, "out")).containsExactly("a", "b", "c");
    }

    @Test
    void delayedRecordsAreDeliveredOnceAfterEveryDiskWasWiped() {
        routed.edit("late.to=out");
        String large = "x".repeat(3000);
        routed.write("now", "second rookery-delay-ms=121000", large + " rookery-delay-ms=120000");
        long due = cluster.simulation.wallMillis() + 120_000;
        remote.awaitOffload(ORDERS);

        for (int broker : List.of(2, 3, 1)) {
            remote.wipe(broker, ORDERS);
        }

        assertThat(routed.valuesAfter(due - 500 - cluster.simulation.wallMillis(), "out"))
                .containsExactly("now");
        assertThat(routed.valuesAfter(5000, "out")).containsExactly("now", large, "second");
    }

    @Test
    void retentionSparesWhatARouteOwesAlsoUnderANewLeader() {
        routed.edit("late.to=out", "late.delay.ms=30000");
        routed.alter("orders", "set:retention.ms=2000");
        String large = "x".repeat(3000);
        routed.write(large);
        remote.awaitOffload(ORDERS);

        remote.wipe(3, ORDERS);
        cluster.stop(2);
        cluster.awaitLeader(ORDERS, 3);

        assertThat(routed.valuesAfter(35_000, "out")).containsExactly(large);
        cluster.runUntil(() -> remote.bucket.keysWith("/segments/").isEmpty());
    }

    @Test
    void aTieredTargetGetsNoRecordTwiceAcrossFailovers() {
        routed.createTarget("cold", RemoteOnly.settings());
        routed.edit("all.to=cold");
        var cold = new TopicPartition("cold", 0);

        for (int broker : List.of(3, 2, 1)) {
            routed.write("v" + broker);
            cluster.simulation.runFor(1000);
            remote.awaitOffload(cold);
            remote.wipe(broker, cold);
        }

        assertThat(routed.valuesAfter(5000, "cold")).containsExactly("v3", "v2", "v1");
    }
}
