package io.rookery.healing.balance;

import static io.rookery.healing.plan.Layouts.MEGABYTE;
import static io.rookery.healing.plan.Layouts.bytes;
import static io.rookery.healing.plan.Layouts.crowding;
import static io.rookery.healing.plan.Layouts.leaders;
import static io.rookery.healing.plan.Layouts.peak;
import static io.rookery.healing.plan.Layouts.replicas;
import static io.rookery.healing.plan.Layouts.traffic;
import static io.rookery.healing.plan.Layouts.usedShare;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.healing.plan.ClusterLayout;
import io.rookery.healing.plan.Imbalance;
import io.rookery.healing.plan.Layouts;
import io.rookery.healing.plan.PartitionPlacement;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.healing.plan.ReassignmentPlanner;
import io.rookery.healing.plan.StepPlanner;
import io.rookery.healing.plan.Traffic;
import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class BalancerPropertiesTest {
    private static final int HOUR = 60;
    private static final StepPlanner.Limits LIMITS = new StepPlanner.Limits(5, MEGABYTE, 10);
    private static final TopicPartition FIRST = new TopicPartition("topic0", 0);

    /** A cluster whose steps take no time. It is measured once a minute; its layout has the true mean traffic. */
    private static final class Model {
        final Balancer balancer = new Balancer();
        final Random random;
        ClusterLayout layout;
        List<Imbalance> beyondHelp = List.of();
        int minutes;

        Model(ClusterLayout layout, Random random) {
            this.layout = layout;
            this.random = random;
        }

        /** Each measurement of each partition is anywhere from half to one and a half times the truth. */
        List<StepPlanner.Step> runNoisily(int length) {
            return run(length, placement -> random.nextDouble(0.5, 1.5));
        }

        List<StepPlanner.Step> run(int length, ToDoubleFunction<PartitionPlacement> factor) {
            List<StepPlanner.Step> steps = new ArrayList<>();
            for (int end = minutes + length; minutes < end; minutes++) {
                Map<TopicPartition, Traffic> sample = new HashMap<>();
                for (PartitionPlacement placement : layout.placements()) {
                    double times = factor.applyAsDouble(placement);
                    Traffic truth = placement.traffic();
                    sample.put(placement.partition(), new Traffic((long) (times * truth.bytesIn()), (long)
                            (times * truth.bytesOut())));
                }
                balancer.observe(layout, sample, 1, BalanceSchedule.INTERVALS_AVERAGED);
                if (minutes >= 10) {
                    steps.addAll(step());
                }
            }
            return steps;
        }

        private List<StepPlanner.Step> step() {
            StepPlanner.Plan plan = balancer.plan(layout, LIMITS);
            beyondHelp = plan.beyondHelp();
            if (plan.steps().isEmpty()) {
                return List.of();
            }
            List<PlannedReassignment> moves =
                    plan.steps().stream().map(StepPlanner.Step::reassignment).toList();
            assertThat(moves)
                    .hasSizeLessThanOrEqualTo(LIMITS.mostSteps())
                    .extracting(PlannedReassignment::partition)
                    .doesNotHaveDuplicates();
            for (PlannedReassignment move : moves) {
                assertThat(move.to())
                        .doesNotHaveDuplicates()
                        .hasSameSizeAs(move.from())
                        .isNotEqualTo(move.from());
                assertThat(crowding(layout, move.to())).isLessThanOrEqualTo(crowding(layout, move.from()));
                for (int broker : move.added()) {
                    long coming = moves.stream()
                            .filter(other -> other.added().contains(broker))
                            .mapToLong(PlannedReassignment::bytes)
                            .sum();
                    assertThat(layout.brokers().get(broker - 1).isDrained()).isFalse();
                    layout.brokers()
                            .get(broker - 1)
                            .disk()
                            .ifPresent(disk -> assertThat(disk.freeBytes() - coming)
                                    .isGreaterThanOrEqualTo(disk.totalBytes() / 100 * 10));
                }
            }
            layout = layout.after(moves);
            return plan.steps();
        }
    }

    @Property(tries = 80, seed = "1")
    void anyClusterComesToRestUnderSteadyLoad(@ForAll long seed) {
        var model = new Model(any(new Random(seed)), new Random(seed));

        model.run(2 * HOUR, placement -> 1);

        assertThat(model.run(HOUR / 2, placement -> 1)).isEmpty();
    }

    @Property(tries = 20, seed = "2")
    void anyClusterAllButComesToRestUnderNoisyLoad(@ForAll long seed) {
        var model = new Model(any(new Random(seed)), new Random(seed));
        model.runNoisily(4 * HOUR);

        // A broker that lies just at a threshold is tipped over it some day, and then once more put well within it.
        List<StepPlanner.Step> late = model.runNoisily(12 * HOUR);

        assertThat(late).hasSizeLessThanOrEqualTo(2 * LIMITS.mostSteps());
        assertThat(late).extracting(step -> step.reassignment().partition()).doesNotHaveDuplicates();
    }

    @Property(tries = 10, seed = "3")
    void aNewBrokerIsFilledForLittleMoreThanItsShareCopiedAndThenNothingMoves(@ForAll long seed) {
        var random = new Random(seed);
        int old = random.nextInt(3, 7);
        var model = new Model(busy(random, old + 1, old, 3), random);

        List<StepPlanner.Step> steps = model.runNoisily(2 * HOUR);

        assertThat(steps)
                .anyMatch(step -> step.reason()
                        .matches("broker %d has few replicas: \\d+, against \\d+ on broker \\d".formatted(old + 1)));
        assertThat(peak(replicas(model.layout))).isLessThan(1.1);
        assertThat(peak(leaders(model.layout))).isLessThan(1.3);
        assertThat(peak(traffic(model.layout))).isLessThan(1.25);
        assertThat(steps.stream()
                        .mapToLong(step -> step.reassignment().bytesToCopy())
                        .sum())
                .isLessThan(bytes(model.layout).get(old + 1) * 5 / 4);
        assertThat(model.runNoisily(8 * HOUR)).isEmpty();
    }

    @Property(tries = 10, seed = "4")
    void aHotLeaderIsRelievedWithoutACopyAndThenNothingMoves(@ForAll long seed) {
        var random = new Random(seed);
        var model = new Model(heat(even(random, 5, 3), 4), random);
        assertThat(peak(traffic(model.layout))).isGreaterThan(1.5);

        List<StepPlanner.Step> steps = model.runNoisily(2 * HOUR);

        assertThat(steps.get(0).reason()).matches("broker 1 carries \\d+% of the mean traffic");
        assertThat(steps).allMatch(step -> step.reassignment().added().isEmpty());
        assertThat(peak(traffic(model.layout))).isLessThan(1.25);
        assertThat(model.runNoisily(8 * HOUR)).isEmpty();
    }

    @Property(tries = 10, seed = "5")
    void aHotBrokerWithoutFollowersIsRelievedByCopies(@ForAll long seed) {
        var random = new Random(seed);
        var model = new Model(heat(even(random, 5, 1), 4), random);

        model.runNoisily(2 * HOUR);

        assertThat(peak(traffic(model.layout))).isLessThan(1.25);
        assertThat(model.runNoisily(8 * HOUR)).isEmpty();
    }

    @Property(tries = 10, seed = "6")
    void aPartitionThatIsHotterThanAnyBrokersShareDoesNotWander(@ForAll long seed) {
        var random = new Random(seed);
        ClusterLayout even = even(random, 5, random.nextInt(1, 4));
        long giant = (long) (Collections.max(traffic(even).values()) * random.nextDouble(1.5, 10));
        var model = new Model(
                Layouts.withTraffic(
                        even,
                        placement -> placement.partition().equals(FIRST)
                                ? new Traffic(giant / 20, giant)
                                : placement.traffic()),
                random);

        List<StepPlanner.Step> steps = model.runNoisily(4 * HOUR);
        steps.addAll(model.runNoisily(8 * HOUR));

        int leader = leaderOfFirst(even);
        assertThat(steps)
                .filteredOn(step -> step.reassignment().partition().equals(FIRST))
                .allMatch(step -> step.reassignment().to().get(0) == leader);
        assertThat(traffic(model.layout).get(leader)).isLessThan((long) (1.25 * 1.15 * giant));
        assertThat(model.beyondHelp).isEmpty();
    }

    @Property(tries = 5, seed = "7")
    void burstsMoveNothing(@ForAll long seed) {
        var random = new Random(seed);
        var model = new Model(even(random, 5, 3), random);

        for (int hour = 0; hour < 5; hour++) {
            assertThat(model.runNoisily(HOUR - 10)).isEmpty();
            assertThat(model.run(10, placement -> placement.replicas().get(0) == 1 ? 20 : 1))
                    .isEmpty();
        }
    }

    @Property(tries = 5, seed = "8")
    void theWholeClustersDayAndNightMoveNothing(@ForAll long seed) {
        var random = new Random(seed);
        var model = new Model(even(random, 5, 3), random);

        assertThat(model.run(
                        24 * HOUR,
                        placement ->
                                random.nextDouble(0.5, 1.5) * (1.1 + Math.sin(model.minutes * Math.PI / (12 * HOUR)))))
                .isEmpty();
    }

    @Property(tries = 10, seed = "9")
    void aNearlyFullDiskIsRelievedToThreeQuartersAndOneBelow85PercentIsLeft(@ForAll long seed) {
        var random = new Random(seed);
        ClusterLayout even = even(random, 5, 2);
        Map<Integer, Long> used = bytes(even);
        var model = new Model(
                Layouts.withDisks(even, id -> (long) (used.get(id) / (id == 1 ? 0.9 : id == 2 ? 0.83 : 0.3))), random);

        List<StepPlanner.Step> steps = model.runNoisily(HOUR);

        assertThat(steps.get(0).reason()).isEqualTo("the disk of broker 1 is 90% full");
        assertThat(usedShare(model.layout, 1)).isBetween(0.65, 0.75);
        assertThat(steps)
                .noneMatch(step -> step.kind() == Imbalance.Kind.NEARLY_FULL
                        && step.reassignment().removed().contains(2));
        assertThat(model.runNoisily(8 * HOUR)).isEmpty();
    }

    @Property(tries = 10, seed = "10")
    void racksAreRepaired(@ForAll long seed) {
        var random = new Random(seed);
        var model = new Model(Layouts.random(random, 6, 6, 3, 100, () -> 3, () -> MEGABYTE), random);

        List<StepPlanner.Step> steps = model.runNoisily(HOUR);

        assertThat(steps.get(0).reason())
                .matches("the rack of broker \\d has 2 of its replicas, and that of broker \\d has 0");
        assertThat(model.layout.placements()).allMatch(placement -> crowding(model.layout, placement.replicas()) == 0);
    }

    private static ClusterLayout any(Random random) {
        ClusterLayout layout = Layouts.any(random);
        ClusterLayout sized = random.nextBoolean() ? Layouts.withTightDisks(layout, random) : layout;
        int drained = random.nextInt(3 * layout.brokers().size());
        return new ClusterLayout(
                sized.brokers().stream()
                        .map(broker -> broker.id() == drained ? broker.drained() : broker)
                        .toList(),
                sized.placements());
    }

    private static ClusterLayout busy(Random random, int brokers, int occupied, int factor) {
        return Layouts.withTraffic(
                Layouts.random(random, brokers, occupied, 1, 120, () -> factor, () -> random.nextLong(1000 * MEGABYTE)),
                placement -> new Traffic(random.nextLong(MEGABYTE), random.nextLong(3 * MEGABYTE)));
    }

    /** As the command leaves it, which the balancer must be content with. */
    private static ClusterLayout even(Random random, int brokers, int factor) {
        ClusterLayout layout = busy(random, brokers, brokers, factor);
        return layout.after(ReassignmentPlanner.rebalance(layout));
    }

    /** The partitions that broker 1 leads are read this many times more. */
    private static ClusterLayout heat(ClusterLayout layout, int times) {
        return Layouts.withTraffic(
                layout,
                placement -> placement.replicas().get(0) == 1
                        ? new Traffic(
                                placement.traffic().bytesIn(),
                                (1 + times) * placement.traffic().bytesOut())
                        : placement.traffic());
    }

    private static int leaderOfFirst(ClusterLayout layout) {
        return layout.placements().stream()
                .filter(placement -> placement.partition().equals(FIRST))
                .findFirst()
                .orElseThrow()
                .replicas()
                .get(0);
    }
}
