package io.rookery.healing.plan;

import static io.rookery.healing.plan.Layouts.MEGABYTE;
import static io.rookery.healing.plan.Layouts.bytes;
import static io.rookery.healing.plan.Layouts.leaders;
import static io.rookery.healing.plan.Layouts.replicas;
import static io.rookery.healing.plan.Layouts.spread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReassignmentPlannerTest {
    private final List<PartitionPlacement> placements = new ArrayList<>();

    @Test
    void aDrainThatLeavesTooFewBrokersIsRefused() {
        place(0, 1, 2, 3);

        assertThatThrownBy(() -> ReassignmentPlanner.drain(layout("", "", "", ""), Set.of(1, 2)))
                .hasMessageContaining("t-0 has 3 replicas, but only 2 brokers would be left");
    }

    @Test
    void aDrainSharesOutEmptyPartitionsAsWellAsFullOnes() {
        IntStream.range(0, 4).forEach(index -> place(100, 1));
        IntStream.range(0, 20).forEach(index -> place(0, 1));
        ClusterLayout layout = layout("", "", "");

        ClusterLayout after = layout.after(ReassignmentPlanner.drain(layout, Set.of(1)));

        assertThat(replicas(after)).isEqualTo(Map.of(1, 0L, 2, 12L, 3, 12L));
        assertThat(bytes(after)).isEqualTo(Map.of(1, 0L, 2, 200 * MEGABYTE, 3, 200 * MEGABYTE));
    }

    @Test
    void aRebalanceIsRefusedWhileABrokerIsDown() {
        place(0, 1, 7);

        assertThatThrownBy(() -> ReassignmentPlanner.rebalance(layout("", "")))
                .hasMessageContaining("'rookery drain 7'");
    }

    @Test
    void aNewBrokerTakesOnlyFromItsOwnRackIfEveryPartitionIsInAllRacks() {
        IntStream.range(0, 12).forEach(index -> place(10, 1, 2, 3));
        ClusterLayout layout = layout("a", "b", "c", "a");

        ClusterLayout after = layout.after(ReassignmentPlanner.rebalance(layout));

        assertThat(replicas(after)).isEqualTo(Map.of(1, 6L, 2, 12L, 3, 12L, 4, 6L));
        assertThat(leaders(after).values()).containsOnly(3L);
    }

    @Test
    void brokersWithEqualCountsTradeALargeReplicaForASmallOne() {
        place(100, 1);
        place(100, 1);
        place(1, 2);
        place(2, 2);

        assertThat(ReassignmentPlanner.rebalance(layout("", "")))
                .extracting(reassignment -> reassignment.bytes() / MEGABYTE)
                .containsExactlyInAnyOrder(100L, 1L);
    }

    @Test
    void muchIsNotCopiedToGainLittle() {
        place(1000, 1);
        place(1000, 1);
        place(880, 2);
        place(880, 2);

        assertThat(ReassignmentPlanner.rebalance(layout("", ""))).isEmpty();
    }

    @Test
    void leadershipPassesAlongAChainWithoutACopy() {
        place(1, 1, 2);
        place(1, 1, 3);
        place(1, 2, 4);
        place(1, 3, 4);
        ClusterLayout layout = layout("", "", "", "");

        List<PlannedReassignment> reassignments = ReassignmentPlanner.rebalance(layout);

        assertThat(reassignments)
                .hasSize(2)
                .allMatch(reassignment -> reassignment.added().isEmpty());
        assertThat(leaders(layout.after(reassignments)).values()).containsOnly(1L);
    }

    @Test
    void aHundredThousandPartitionsAreEvenedOut() {
        var random = new Random(1);
        ClusterLayout layout = Layouts.random(random, 12, 9, 1, 100_000, () -> 3, () -> random.nextLong(MEGABYTE));

        ClusterLayout after = layout.after(ReassignmentPlanner.rebalance(layout));

        assertThat(replicas(after).values()).containsOnly(25_000L);
        assertThat(spread(leaders(after))).isLessThanOrEqualTo(1);
    }

    private void place(long megabytes, Integer... replicas) {
        placements.add(new PartitionPlacement(
                new TopicPartition("t", placements.size()), List.of(replicas), megabytes * MEGABYTE));
    }

    private ClusterLayout layout(String... racks) {
        return new ClusterLayout(
                IntStream.range(0, racks.length)
                        .mapToObj(index -> new RunningBroker(index + 1, racks[index]))
                        .toList(),
                placements);
    }
}
