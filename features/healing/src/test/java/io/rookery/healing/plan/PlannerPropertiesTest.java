package io.rookery.healing.plan;

import static io.rookery.healing.plan.Layouts.MEGABYTE;
import static io.rookery.healing.plan.Layouts.bytes;
import static io.rookery.healing.plan.Layouts.crowding;
import static io.rookery.healing.plan.Layouts.leaders;
import static io.rookery.healing.plan.Layouts.replace;
import static io.rookery.healing.plan.Layouts.replicas;
import static io.rookery.healing.plan.Layouts.spread;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.LongSupplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PlannerPropertiesTest {
    @Provide
    Arbitrary<ClusterLayout> layouts() {
        return Arbitraries.longs().map(Random::new).map(random -> {
            int brokers = random.nextInt(2, 9);
            int occupied = random.nextInt(1, brokers + 1);
            int most = Math.min(4, Math.min(occupied, brokers - 1));
            List<LongSupplier> sizes = List.of(
                    () -> 0,
                    () -> random.nextLong(100 * MEGABYTE),
                    () -> random.nextInt(4) == 0 ? 1L << random.nextInt(40) : 0);
            return Layouts.random(
                    random,
                    brokers,
                    occupied,
                    random.nextInt(1, 5),
                    random.nextInt(150),
                    () -> random.nextInt(1, most + 1),
                    sizes.get(random.nextInt(sizes.size())));
        });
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

    private static void assertSound(ClusterLayout layout, List<PlannedReassignment> reassignments) {
        assertThat(reassignments).extracting(PlannedReassignment::partition).doesNotHaveDuplicates();
        for (PlannedReassignment reassignment : reassignments) {
            assertThat(layout.placements())
                    .contains(new PartitionPlacement(
                            reassignment.partition(), reassignment.from(), reassignment.bytes()));
            assertThat(reassignment.to())
                    .doesNotHaveDuplicates()
                    .hasSameSizeAs(reassignment.from())
                    .isNotEqualTo(reassignment.from())
                    .isSubsetOf(layout.running());
        }
    }
}
