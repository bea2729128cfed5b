package io.rookery.replication;

import static io.rookery.simulator.SimulatedClient.ALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.DiskShortage;
import io.rookery.simulator.Damage;
import io.rookery.simulator.SimulatedCluster;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the other replicas make of trouble with one broker's disk. */
class DiskTroubleTest {
    private static final long LONG_ENOUGH = 90_000;

    private final SimulatedCluster cluster =
            new SimulatedCluster(5).with("auto.leader.rebalance.enable", false).start(4, 1, 2, 3);
    private final TopicPartition orders = cluster.newClient().create("orders", List.of(1, 2, 3));

    @ParameterizedTest
    @EnumSource
    void leaderRefusesWritesInAShortageAndHandsOverIfItIsOfRoom(DiskShortage shortage) {
        write("a");
        runOutWhenIdle(1, shortage);

        assertThat(cluster.newClient().produce(1, orders, ALL, "refused")).startsWith("KAFKA_STORAGE_ERROR");
        cluster.simulation.runFor(LONG_ENOUGH);
        assertThat(cluster.leader(orders)).isEqualTo(shortage == DiskShortage.DESCRIPTORS ? 1 : 2);

        cluster.disk(1).runOutOf(null);
        cluster.awaitIsr(orders, 1, 2, 3);
        write("b");
        assertThat(cluster.logOn(2, orders)).containsExactly("a", "b");
    }

    @ParameterizedTest
    @EnumSource
    void followerLeavesTheIsrForAShortageAndRejoins(DiskShortage shortage) {
        write("a");
        runOutWhenIdle(3, shortage);

        cluster.newClient().produce(1, orders, 1, "b");
        cluster.awaitIsr(orders, 1, 2);
        write("c");

        cluster.disk(3).runOutOf(null);
        cluster.awaitIsr(orders, 1, 2, 3);
        assertThat(cluster.logOn(3, orders)).containsExactly("a", "b", "c");
    }

    @Test
    void recentBatchThatRotsOnTheLeaderIsNotCopiedUntilItIsMended() throws IOException {
        write("a");
        cluster.stop(3);
        write("b");
        write("c");
        new Damage(cluster.disk(1)).garbleBatch(orders, 1);

        cluster.start(3).simulation.runFor(1000);
        assertThat(cluster.logOn(3, orders)).containsExactly("a");
        assertThat(cluster.isr(orders)).containsExactlyInAnyOrder(1, 2);

        // Once the batch is no longer recent, the leader checks it before it sends it.
        cluster.simulation.runFor(LONG_ENOUGH);
        cluster.awaitIsr(orders, 1, 2, 3);
        assertThat(cluster.logOn(1, orders)).containsExactly("a", "b", "c");
        assertThat(cluster.logOn(3, orders)).containsExactly("a", "b", "c");
    }

    /** An idle log holds no descriptor. */
    private void runOutWhenIdle(int broker, DiskShortage shortage) {
        cluster.simulation.runFor(LONG_ENOUGH + LONG_ENOUGH);
        cluster.disk(broker).runOutOf(shortage);
    }

    private void write(String value) {
        assertThat(cluster.newClient().produce(cluster.leader(orders), orders, ALL, value))
                .startsWith("NONE");
    }
}
