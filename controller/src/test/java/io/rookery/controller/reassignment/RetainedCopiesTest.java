package io.rookery.controller.reassignment;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.controller.TestCluster;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Impairment;
import io.rookery.protocol.MinimumIsr;
import io.rookery.protocol.message.AlterPartitionRequest;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Broker 1 is the controller. "orders" has a minimum ISR of 2, and is on its way from 2, 3, 4 to 5, 6, 7. */
class RetainedCopiesTest {
    private final TestCluster cluster = new TestCluster(17);

    @BeforeEach
    void copyToTwoOfTheTarget() {
        cluster.minimumIsrs = id -> MinimumIsr.of(2);
        cluster.start(1, 2, 3, 4, 5, 6, 7).create("orders", 2, 3, 4);
        reassign(List.of(5, 6, 7));
        propose(2, 3, 4, 5, 6);
    }

    @Test
    void nothingIsRetainedWhileTheOriginMeetsTheMinimum() {
        cluster.kill(4);

        reassign(null);

        assertThat(stored()).isEqualTo(ReplicaAssignment.of(List.of(2, 3, 4)));
    }

    @Test
    void cancellationKeepsJustEnoughCopiesUntilAnotherHasCaughtUp() {
        cluster.kill(3, 4);

        reassign(null);
        assertThat(cluster.state("orders").isr()).containsExactly(2, 6);
        assertThat(withLogs()).containsExactly(2, 6);

        cluster.kill(1);
        cluster.start(3);
        assertThat(withLogs()).containsExactly(2, 3, 6);
        propose(2, 6, 3);

        assertThat(stored()).isEqualTo(ReplicaAssignment.of(List.of(2, 3, 4)));
        assertThat(withLogs()).containsExactly(2, 3);
    }

    @Test
    void newTargetReleasesOneCopyForEachThatCatchesUp() {
        cluster.kill(2, 3, 4);
        cluster.start(8);

        reassign(List.of(1, 7, 8));
        assertThat(stored().retained()).containsExactly(5, 6);
        propose(5, 6, 7);
        assertThat(cluster.state("orders").isr()).containsExactly(6, 7);
        propose(6, 7, 8);

        assertThat(stored().retained()).isEmpty();
        assertThat(withLogs()).containsExactly(1, 7, 8);
        assertThat(stored().origin()).containsExactly(2, 3, 4);
    }

    @Test
    void withoutALeaderEveryHolderIsRetained() {
        cluster.kill(2, 3, 4);
        cluster.kill(5);
        cluster.kill(6);

        reassign(null);

        assertThat(stored().retained()).containsExactly(5, 6);
    }

    @Test
    void damagedReplicaIsNoCompleteCopy() {
        cluster.kill(4);
        reportDamage(3, true);

        reassign(null);

        assertThat(stored().retained()).containsExactly(6);
    }

    @Test
    void cancellationEndsOnlyWhenEnoughOfTheOriginIsMended() {
        reportDamage(3, true);
        reportDamage(4, true);

        reassign(null);
        assertThat(withLogs()).containsExactly(2, 3, 4, 6);
        reportDamage(4, false);

        assertThat(stored()).isEqualTo(ReplicaAssignment.of(List.of(2, 3, 4)));
    }

    @Test
    void damagedTargetIsMendedBeforeTheGoodCopiesGo() {
        reportDamage(3, true);

        reassign(List.of(3));
        assertThat(withLogs()).containsExactly(2, 3, 4);
        reportDamage(3, false);

        assertThat(withLogs()).containsExactly(3);
    }

    @Test
    void damageDoesNotKeepAReplicaThatCannotMendIt() {
        cluster.kill(2, 4);
        reportDamage(3, true);
        reportDamage(5, true);

        reassign(List.of(3, 5, 6));

        assertThat(stored()).isEqualTo(ReplicaAssignment.of(List.of(3, 5, 6)));
    }

    private void reportDamage(int broker, boolean damaged) {
        var topic = new AlterPartitionRequest.ImpairedTopic("orders", Impairment.DAMAGED.id(), List.of(0));
        var request = new AlterPartitionRequest(
                broker, cluster.broker(broker).epoch(), List.of(), damaged ? List.of(topic) : List.of(), false, 0);
        cluster.resultOf(cluster.controller().alterPartition(request, 3));
        cluster.settle();
    }

    private void reassign(@Nullable List<Integer> target) {
        assertThat(cluster.reassign("orders", target).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.settle();
    }

    private void propose(Integer... isr) {
        assertThat(cluster.propose("orders", isr).errorCode()).isEqualTo(ErrorCode.NONE);
        cluster.settle();
    }

    private ReplicaAssignment stored() {
        return cluster.layout("orders").partitions().get(0);
    }

    private List<Integer> withLogs() {
        return cluster.brokers.values().stream()
                .filter(broker -> !broker.logs.isEmpty())
                .map(broker -> broker.id)
                .toList();
    }
}
