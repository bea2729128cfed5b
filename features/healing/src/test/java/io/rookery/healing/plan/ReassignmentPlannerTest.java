package io.rookery.healing.plan;

import static io.rookery.healing.plan.Layouts.MEGABYTE;
import static io.rookery.healing.plan.Layouts.bytes;
import static io.rookery.healing.plan.Layouts.crowding;
import static io.rookery.healing.plan.Layouts.leaders;
import static io.rookery.healing.plan.Layouts.peak;
import static io.rookery.healing.plan.Layouts.replicas;
import static io.rookery.healing.plan.Layouts.spread;
import static io.rookery.healing.plan.Layouts.traffic;
import static io.rookery.healing.plan.Layouts.usedShare;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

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

    @Test
    @Timeout(30)
    void fiftyThousandBusyPartitionsInCrowdedRacksOnUnequalDisksArePlanned() {
        var random = new Random(1);
        ClusterLayout layout = Layouts.withDisks(
                Layouts.withTraffic(
                        Layouts.random(random, 30, 24, 3, 50_000, () -> 3, () -> random.nextLong(200 * MEGABYTE)),
                        placement -> new Traffic(
                                random.nextLong(placement.replicas().get(0) < 4 ? 400_000 : 10_000),
                                random.nextLong(20_000))),
                id -> (id == 5 ? 700_000 : 2_000_000) * MEGABYTE);

        ClusterLayout after = layout.after(ReassignmentPlanner.rebalance(layout));

        assertThat(after.placements()).allMatch(placement -> crowding(after, placement.replicas()) == 0);
        assertThat(replicas(after).values()).containsOnly(5000L);
        assertThat(peak(traffic(after))).isLessThanOrEqualTo(1.15);
        assertThat(usedShare(after, 5)).isLessThanOrEqualTo(0.75);
    }

    @Test
    @Timeout(30)
    void theNextStepsForFiftyThousandPartitionsArePlanned() {
        var random = new Random(1);
        ClusterLayout layout = Layouts.withTraffic(
                Layouts.random(random, 30, 24, 1, 50_000, () -> 3, () -> random.nextLong(MEGABYTE)),
                placement -> new Traffic(random.nextLong(placement.replicas().get(0) == 1 ? 100_000 : 10_000), 0));

        StepPlanner.Plan plan =
                StepPlanner.next(layout, Set.of(), layout.running(), new StepPlanner.Limits(20, MEGABYTE, 10));

        assertThat(plan.steps()).hasSize(20).allMatch(step -> step.kind() == Imbalance.Kind.HOT);
        assertThat(plan.begun()).contains(new Imbalance(Imbalance.Kind.FEW_REPLICAS, 30));
    }

    @Test
    void racksAreRepairedOnlyOnceEveryBrokerNamesOne() {
        place(1, 1, 2);
        place(1, 3, 4);

        assertThat(ReassignmentPlanner.rebalance(layout("", "", "b", "b"))).isEmpty();
        ClusterLayout named = layout("a", "a", "b", "b");
        assertThat(ReassignmentPlanner.rebalance(named))
                .hasSize(2)
                .allMatch(reassignment -> crowding(named, reassignment.to()) == 0);
    }

    @Test
    void aSmallDiskIsFilledToThreeQuartersAndAFullOneIsRelievedToThat() {
        IntStream.range(0, 30).forEach(index -> place(10, index < 10 ? 1 : 2));
        ClusterLayout layout = Layouts.withDisks(
                layout("", "", ""), id -> List.of(110, 1000, 40).get(id - 1) * MEGABYTE);

        ClusterLayout after = layout.after(ReassignmentPlanner.rebalance(layout));

        assertThat(replicas(after)).isEqualTo(Map.of(1, 8L, 2, 19L, 3, 3L));
    }

    @Test
    void aDrainFillsASmallDiskOnlyIfItMustAndNeverToTheBrim() {
        IntStream.range(0, 20).forEach(index -> place(10, 1));
        IntFunction<ClusterLayout> withThird = megabytes -> Layouts.withDisks(
                layout("", "", ""), id -> List.of(1000, 100, megabytes).get(id - 1) * MEGABYTE);

        ClusterLayout roomy = withThird.apply(1000);
        assertThat(replicas(roomy.after(ReassignmentPlanner.drain(roomy, Set.of(1)))))
                .containsEntry(2, 7L);
        ClusterLayout tight = withThird.apply(125);
        assertThat(replicas(tight.after(ReassignmentPlanner.drain(tight, Set.of(1)))))
                .containsEntry(2, 9L);
        assertThatThrownBy(() -> ReassignmentPlanner.drain(withThird.apply(100), Set.of(1)))
                .hasMessageContaining("less than a tenth of a disk free");
    }

    @Test
    void smallReplicasMoveAlthoughOtherProgramsHaveFilledAllDisks() {
        IntStream.range(0, 4).forEach(index -> place(1, 1));
        var disk = new DiskSpace(100_000 * MEGABYTE, 4000 * MEGABYTE);
        var layout = new ClusterLayout(
                List.of(new RunningBroker(1, "").with(disk), new RunningBroker(2, "").with(disk)), placements);

        assertThat(ReassignmentPlanner.rebalance(layout)).hasSize(2);
        assertThat(ReassignmentPlanner.drain(layout, Set.of(1))).hasSize(4);
    }

    @Test
    void aDrainAvoidsABusyBroker() {
        place(10, 1);
        placeBusy(50, 2);
        place(10, 3);

        assertThat(ReassignmentPlanner.drain(layout("", "", ""), Set.of(1)))
                .extracting(PlannedReassignment::to)
                .containsExactly(List.of(3));
    }

    @Test
    void busyLeadershipsAreExchangedForQuietOnesWithoutACopy() {
        placeBusy(10, 1, 2);
        placeBusy(10, 1, 2);
        place(10, 2, 1);
        place(10, 2, 1);
        ClusterLayout layout = layout("", "");

        List<PlannedReassignment> reassignments = ReassignmentPlanner.rebalance(layout);

        assertThat(reassignments)
                .hasSize(2)
                .allMatch(reassignment -> reassignment.added().isEmpty());
        assertThat(spread(traffic(layout.after(reassignments)))).isZero();
    }

    @Test
    void aPartitionThatIsBusierThanAnyBrokersShareStaysAndItsNeighbourLeaves() {
        placeBusy(100, 1);
        placeBusy(20, 1);
        IntStream.range(0, 4).forEach(index -> place(10, 2 + index % 2));

        assertThat(ReassignmentPlanner.rebalance(layout("", "", "")))
                .extracting(reassignment -> reassignment.partition().partition())
                .contains(1)
                .doesNotContain(0);
    }

    private void placeBusy(long megabytesPerSecond, Integer... replicas) {
        placements.add(new PartitionPlacement(
                new TopicPartition("t", placements.size()),
                List.of(replicas),
                10 * MEGABYTE,
                new Traffic(0, megabytesPerSecond * MEGABYTE)));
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
