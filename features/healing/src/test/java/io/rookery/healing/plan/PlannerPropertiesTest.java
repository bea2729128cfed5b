package io.rookery.healing.plan;

import static io.rookery.healing.plan.Layouts.MEGABYTE;
import static io.rookery.healing.plan.Layouts.bytes;
import static io.rookery.healing.plan.Layouts.crowding;
import static io.rookery.healing.plan.Layouts.leaders;
import static io.rookery.healing.plan.Layouts.peak;
import static io.rookery.healing.plan.Layouts.replace;
import static io.rookery.healing.plan.Layouts.replicas;
import static io.rookery.healing.plan.Layouts.spread;
import static io.rookery.healing.plan.Layouts.traffic;
import static io.rookery.healing.plan.Layouts.usedShare;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PlannerPropertiesTest {
    @Provide
    Arbitrary<ClusterLayout> layouts() {
        return Arbitraries.longs().map(Random::new).map(Layouts::any);
    }

    @Provide
    Arbitrary<ClusterLayout> tightLayouts() {
        return Arbitraries.longs().map(Random::new).map(random -> Layouts.withTightDisks(Layouts.any(random), random));
    }

    @Property(tries = 200, seed = "1")
    void aDrainReplacesTheLeavingReplicasAndNoOther(@ForAll("layouts") ClusterLayout layout) {
        List<PlannedReassignment> reassignments = ReassignmentPlanner.drain(layout, Set.of(1));

        assertSound(layout, reassignments);
        assertThat(replicas(layout.after(reassignments))).containsEntry(1, 0L);
        assertThat(reassignments.stream()
                        .mapToLong(PlannedReassignment::bytesToCopy)
                        .sum())
                .isEqualTo(bytes(layout).get(1));
        for (PlannedReassignment reassignment : reassignments) {
            assertThat(reassignment.from()).contains(1);
            assertThat(reassignment.added()).hasSize(1);
            assertThat(reassignment.from().get(0)).isIn(1, reassignment.to().get(0));
        }
    }

    @Property(tries = 200, seed = "2")
    void aDrainSpreadsOverRacksAsWellAsAnyChoiceCould(@ForAll("layouts") ClusterLayout layout) {
        for (PlannedReassignment reassignment : ReassignmentPlanner.drain(layout, Set.of(1))) {
            for (int other : layout.running()) {
                if (!reassignment.from().contains(other)) {
                    assertThat(crowding(layout, reassignment.to()))
                            .isLessThanOrEqualTo(crowding(layout, replace(reassignment.from(), 1, other)));
                }
            }
        }
    }

    @Property(tries = 100, seed = "3")
    void aBrokerThatIsDownIsDrainedLikeOneThatRuns(@ForAll("layouts") ClusterLayout layout) {
        var without =
                new ClusterLayout(layout.brokers().subList(1, layout.brokers().size()), layout.placements());

        assertThat(ReassignmentPlanner.drain(without, Set.of(1)))
                .isEqualTo(ReassignmentPlanner.drain(layout, Set.of(1)));
    }

    @Property(tries = 300, seed = "4")
    void aRebalanceCrowdsNoRackAndLeavesNothingForASecond(@ForAll("layouts") ClusterLayout layout) {
        List<PlannedReassignment> reassignments = ReassignmentPlanner.rebalance(layout);

        assertSound(layout, reassignments);
        reassignments.forEach(reassignment -> assertThat(crowding(layout, reassignment.to()))
                .isLessThanOrEqualTo(crowding(layout, reassignment.from())));
        assertThat(ReassignmentPlanner.rebalance(layout.after(reassignments))).isEmpty();
    }

    @Property(tries = 200, seed = "5")
    void onlyRacksKeepReplicasFromBeingEven(@ForAll("layouts") ClusterLayout layout) {
        ClusterLayout after = layout.after(ReassignmentPlanner.rebalance(layout));

        Map<Integer, Long> counts = replicas(after);
        for (PartitionPlacement placement : after.placements()) {
            List<Integer> replicas = placement.replicas();
            for (int from : replicas) {
                counts.forEach((to, count) -> {
                    if (count < counts.get(from) - 1 && !replicas.contains(to)) {
                        assertThat(crowding(after, replace(replicas, from, to)))
                                .isGreaterThan(crowding(after, replicas));
                    }
                });
            }
        }
    }

    @Property(tries = 100, seed = "6")
    void newBrokersGetTheirShareForLittleMoreThanThatShareCopied(@ForAll long seed) {
        var random = new Random(seed);
        int old = random.nextInt(3, 7);
        int all = old + random.nextInt(1, 4);
        ClusterLayout layout = Layouts.random(
                random, all, old, 1, 200, () -> 3, () -> (long) (random.nextExponential() * 100 * MEGABYTE));

        List<PlannedReassignment> reassignments = ReassignmentPlanner.rebalance(layout);

        ClusterLayout after = layout.after(reassignments);
        long mean = bytes(layout).values().stream().mapToLong(Long::longValue).sum() / all;
        long lacking = bytes(layout).values().stream()
                .mapToLong(bytes -> Math.max(0, mean - bytes))
                .sum();
        assertThat(spread(replicas(after))).isLessThanOrEqualTo(1);
        assertThat(spread(leaders(after))).isLessThanOrEqualTo(1);
        assertThat(spread(bytes(after))).isLessThanOrEqualTo(mean / 10);
        assertThat(reassignments.stream()
                        .mapToLong(PlannedReassignment::bytesToCopy)
                        .sum())
                .isLessThanOrEqualTo(lacking * 11 / 10);
    }

    @Property(tries = 100, seed = "7")
    void thePlanDoesNotDependOnTheOrderOfItsInput(@ForAll("layouts") ClusterLayout layout) {
        List<PartitionPlacement> reversed = new ArrayList<>(layout.placements());
        Collections.reverse(reversed);

        assertThat(ReassignmentPlanner.rebalance(new ClusterLayout(layout.brokers(), reversed)))
                .isEqualTo(ReassignmentPlanner.rebalance(layout));
    }

    @Property(tries = 200, seed = "8")
    void aRebalanceSpreadsEveryPartitionOverRacksAsWellAsTheBrokersAllow(@ForAll("layouts") ClusterLayout layout) {
        ClusterLayout after = layout.after(ReassignmentPlanner.rebalance(layout));

        for (PartitionPlacement placement : after.placements()) {
            List<Integer> replicas = placement.replicas();
            for (int from : replicas) {
                assertThat(after.running())
                        .filteredOn(to -> !replicas.contains(to))
                        .allMatch(to -> crowding(after, replace(replicas, from, to)) >= crowding(after, replicas));
            }
        }
    }

    @Property(tries = 300, seed = "9")
    void aRebalanceFillsNoDiskAndLeavesNothingForASecondButTheRoomThatItFrees(
            @ForAll("tightLayouts") ClusterLayout layout) {
        List<PlannedReassignment> reassignments = ReassignmentPlanner.rebalance(layout);

        assertSound(layout, reassignments);
        assertNoDiskFills(layout, reassignments);
        reassignments.forEach(reassignment -> assertThat(crowding(layout, reassignment.to()))
                .isLessThanOrEqualTo(crowding(layout, reassignment.from())));
        ClusterLayout after = layout.after(reassignments);
        Map<Integer, Long> going = sumOver(reassignments, PlannedReassignment::removed);
        double ceiling = new DraftLayout(layout).ceiling().share();
        boolean freesMuch = false;
        for (RunningBroker broker : layout.brokers()) {
            assertThat(usedShare(after, broker.id()))
                    .isLessThanOrEqualTo(Math.max(ceiling, usedShare(layout, broker.id())));
            freesMuch |= going.getOrDefault(broker.id(), 0L)
                    > (0.9 - ceiling) * broker.disk().orElseThrow().totalBytes();
        }
        if (!freesMuch) {
            assertThat(ReassignmentPlanner.rebalance(after)).isEmpty();
        }
    }

    @Property(tries = 200, seed = "10")
    void aDrainFillsNoDiskOrIsRefused(@ForAll("tightLayouts") ClusterLayout layout) {
        try {
            List<PlannedReassignment> reassignments = ReassignmentPlanner.drain(layout, Set.of(1));

            assertSound(layout, reassignments);
            assertNoDiskFills(layout, reassignments);
            assertThat(ReassignmentPlanner.drain(layout.after(reassignments), Set.of(1)))
                    .isEmpty();
        } catch (PlanRefusedException refusal) {
            long held = bytes(layout).get(1);
            assertThat(refusal).hasMessageContaining("less than a tenth of a disk free");
            assertThat(layout.brokers())
                    .anyMatch(broker ->
                            broker.id() != 1 && broker.disk().orElseThrow().roomForCopies() < held);
        }
    }

    @Property(tries = 60, seed = "11")
    void trafficThatFewBrokersCarryIsEvenedOutAndTheCountsStayEven(@ForAll long seed) {
        var random = new Random(seed);
        int brokers = random.nextInt(4, 10);
        int factor = random.nextInt(1, 4);
        ClusterLayout layout = Layouts.withTraffic(
                Layouts.random(random, brokers, brokers, 1, 400, () -> factor, () -> random.nextLong(100 * MEGABYTE)),
                placement -> {
                    long in = random.nextLong(placement.replicas().get(0) == 1 ? 5 * MEGABYTE : MEGABYTE / 2);
                    return new Traffic(in, in * random.nextInt(4));
                });
        assertThat(peak(traffic(layout))).isGreaterThan(1.5);

        ClusterLayout after = layout.after(ReassignmentPlanner.rebalance(layout));

        assertThat(peak(traffic(after))).isLessThanOrEqualTo(1.15);
        assertThat(spread(replicas(after))).isLessThanOrEqualTo(1);
        assertThat(spread(leaders(after))).isLessThanOrEqualTo(1);
    }

    @Property(tries = 100, seed = "12")
    void aDrainedBrokerIsGivenNothing(@ForAll("layouts") ClusterLayout layout) {
        int last = layout.brokers().size();
        var marked = new ClusterLayout(
                layout.brokers().stream()
                        .map(broker -> broker.id() == last ? broker.drained() : broker)
                        .toList(),
                layout.placements());

        List<PlannedReassignment> reassignments = ReassignmentPlanner.rebalance(marked);

        assertThat(reassignments)
                .noneMatch(reassignment -> reassignment.added().contains(last))
                .noneMatch(reassignment ->
                        reassignment.to().get(0) == last && reassignment.from().get(0) != last);
        assertThat(ReassignmentPlanner.rebalance(marked.after(reassignments))).isEmpty();
    }

    /** At the worst moment, when every copy is whole and no old replica is deleted yet. */
    private static void assertNoDiskFills(ClusterLayout layout, List<PlannedReassignment> reassignments) {
        sumOver(reassignments, PlannedReassignment::added).forEach((broker, coming) -> {
            DiskSpace disk = layout.brokers().get(broker - 1).disk().orElseThrow();
            assertThat(disk.freeBytes() - coming)
                    .isGreaterThanOrEqualTo(Math.min(disk.totalBytes() / 10, disk.freeBytes() * 9 / 10));
        });
    }

    private static Map<Integer, Long> sumOver(
            List<PlannedReassignment> reassignments, Function<PlannedReassignment, List<Integer>> brokers) {
        Map<Integer, Long> sums = new HashMap<>();
        reassignments.forEach(reassignment ->
                brokers.apply(reassignment).forEach(id -> sums.merge(id, reassignment.bytes(), Long::sum)));
        return sums;
    }

    private static void assertSound(ClusterLayout layout, List<PlannedReassignment> reassignments) {
        assertThat(reassignments).extracting(PlannedReassignment::partition).doesNotHaveDuplicates();
        for (PlannedReassignment reassignment : reassignments) {
            assertThat(layout.placements())
                    .anyMatch(placement -> placement.partition().equals(reassignment.partition())
                            && placement.replicas().equals(reassignment.from())
                            && placement.bytes() == reassignment.bytes());
            assertThat(reassignment.to())
                    .doesNotHaveDuplicates()
                    .hasSameSizeAs(reassignment.from())
                    .isNotEqualTo(reassignment.from())
                    .isSubsetOf(layout.running());
        }
    }
}
