package io.rookery.controller.placement;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.registry.cluster.BrokerInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ReplicaPlacerTest {
    private static List<BrokerInfo> brokers(int count, int racks) {
        return IntStream.range(0, count)
                .mapToObj(id -> new BrokerInfo(
                        id,
                        List.of(),
                        racks == 0 ? Optional.empty() : Optional.of("rack" + id % racks),
                        Optional.empty()))
                .toList();
    }

    private static BrokerLoad loadOf(List<List<Integer>> partitions) {
        var load = new BrokerLoad();
        partitions.forEach(load::add);
        return load;
    }

    private static int spread(int brokers, IntUnaryOperator count) {
        var counts = IntStream.range(0, brokers).map(count).summaryStatistics();
        return counts.getMax() - counts.getMin();
    }

    @Property(seed = "1", tries = 300)
    void oneTopicIsEven(
            @ForAll @IntRange(min = 1, max = 12) int brokers,
            @ForAll @IntRange(min = 1, max = 80) int partitions,
            @ForAll @IntRange(min = 1, max = 5) int wantedFactor,
            @ForAll long seed) {
        int factor = Math.min(wantedFactor, brokers);

        var placed = ReplicaPlacer.place(partitions, factor, brokers(brokers, 0), new BrokerLoad(), new Random(seed));

        assertThat(placed)
                .hasSize(partitions)
                .allSatisfy(replicas -> assertThat(replicas).hasSize(factor).doesNotHaveDuplicates());
        assertThat(spread(brokers, loadOf(placed)::leaders)).isLessThanOrEqualTo(1);
        assertThat(spread(brokers, loadOf(placed)::replicas)).isLessThanOrEqualTo(1);
    }

    @Property(seed = "9", tries = 300)
    void grownTopicIsEvenAsAWhole(
            @ForAll @IntRange(min = 3, max = 12) int brokers,
            @ForAll @IntRange(min = 1, max = 30) int before,
            @ForAll @IntRange(min = 1, max = 30) int more,
            @ForAll @IntRange(min = 1, max = 3) int factor,
            @ForAll long seed) {
        var random = new Random(seed);
        var all = new ArrayList<>(ReplicaPlacer.place(before, factor, brokers(brokers, 0), new BrokerLoad(), random));

        all.addAll(ReplicaPlacer.extend(all, more, factor, brokers(brokers, 0), loadOf(all), random));

        assertThat(spread(brokers, loadOf(all)::leaders)).isLessThanOrEqualTo(1);
        // A broker whose turn it is to lead may already have had its share of replicas.
        assertThat(spread(brokers, loadOf(all)::replicas)).isLessThanOrEqualTo(2);
    }

    @Property(seed = "2", tries = 300)
    void partitionSpansAsManyRacksAsItCan(
            @ForAll @IntRange(min = 4, max = 12) int brokers,
            @ForAll @IntRange(min = 1, max = 4) int racks,
            @ForAll @IntRange(min = 1, max = 4) int factor,
            @ForAll long seed) {
        var placed =
                ReplicaPlacer.place(3 * brokers, factor, brokers(brokers, racks), new BrokerLoad(), new Random(seed));

        assertThat(placed)
                .allSatisfy(replicas -> assertThat(
                                replicas.stream().map(id -> id % racks).distinct())
                        .hasSize(Math.min(racks, factor)));
        assertThat(spread(brokers, loadOf(placed)::leaders)).isZero();
        if (brokers % racks == 0) {
            assertThat(spread(brokers, loadOf(placed)::replicas)).isLessThanOrEqualTo(2);
        }
    }

    @Property(seed = "3", tries = 60)
    void manyOnePartitionTopicsAreEven(
            @ForAll @IntRange(min = 3, max = 9) int brokers,
            @ForAll @IntRange(min = 1, max = 3) int factor,
            @ForAll long seed) {
        var load = new BrokerLoad();
        var random = new Random(seed);

        for (int topic = 0; topic < 100; topic++) {
            ReplicaPlacer.place(1, factor, brokers(brokers, 0), load, random).forEach(load::add);
        }

        assertThat(spread(brokers, load::leaders)).isLessThanOrEqualTo(1);
        assertThat(spread(brokers, load::replicas)).isLessThanOrEqualTo(2);
    }

    @Property(seed = "4", tries = 60)
    void deadLeadersPartitionsGoToAllTheOthers(
            @ForAll @IntRange(min = 3, max = 8) int brokers,
            @ForAll @IntRange(min = 2, max = 3) int factor,
            @ForAll long seed) {
        var placed = ReplicaPlacer.place(
                10 * brokers * (brokers - 1), factor, brokers(brokers, 0), new BrokerLoad(), new Random(seed));

        Map<Integer, Long> heirs = placed.stream()
                .filter(replicas -> replicas.get(0) == 0)
                .collect(Collectors.groupingBy(replicas -> replicas.get(1), Collectors.counting()));

        assertThat(heirs)
                .hasSize(brokers - 1)
                .allSatisfy((heir, count) -> assertThat(count).isBetween(5L, 15L));
    }
}
