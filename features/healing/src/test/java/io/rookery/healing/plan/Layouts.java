package io.rookery.healing.plan;

import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes layouts, and measures them. */
final class Layouts {
    static final long MEGABYTE = 1 << 20;

    private Layouts() {}

    /** Brokers 1 to n, in racks by turns. The partitions are on the first few of them. */
    static ClusterLayout random(
            Random random,
            int brokers,
            int occupied,
            int racks,
            int partitions,
            IntSupplier replicas,
            LongSupplier bytes) {
        List<Integer> ids =
                new ArrayList<>(IntStream.rangeClosed(1, occupied).boxed().toList());
        List<PartitionPlacement> placements = new ArrayList<>();
        for (int index = 0; index < partitions; index++) {
            Collections.shuffle(ids, random);
            placements.add(new PartitionPlacement(
                    new TopicPartition("topic" + index / 10, index % 10),
                    List.copyOf(ids.subList(0, replicas.getAsInt())),
                    bytes.getAsLong()));
        }
        return new ClusterLayout(
                IntStream.rangeClosed(1, brokers)
                        .mapToObj(id -> new RunningBroker(id, "rack" + id % racks))
                        .toList(),
                placements);
    }

    static Map<Integer, Long> replicas(ClusterLayout layout) {
        return sum(layout, PartitionPlacement::replicas, placement -> 1);
    }

    static Map<Integer, Long> leaders(ClusterLayout layout) {
        return sum(layout, placement -> placement.replicas().subList(0, 1), placement -> 1);
    }

    static Map<Integer, Long> bytes(ClusterLayout layout) {
        return sum(layout, PartitionPlacement::replicas, PartitionPlacement::bytes);
    }

    static long spread(Map<Integer, Long> loads) {
        return Collections.max(loads.values()) - Collections.min(loads.values());
    }

    /** The pairs of these replicas that share a rack. */
    static long crowding(ClusterLayout layout, List<Integer> replicas) {
        return replicas.stream()
                .collect(
                        Collectors.groupingBy(id -> layout.brokers().get(id - 1).rack(), Collectors.counting()))
                .values()
                .stream()
                .mapToLong(count -> count * (count - 1) / 2)
                .sum();
    }

    static List<Integer> replace(List<Integer> replicas, int old, int next) {
        return replicas.stream().map(id -> id == old ? next : id).toList();
    }

    private static Map<Integer, Long> sum(
            ClusterLayout layout,
            Function<PartitionPlacement, List<Integer>> brokers,
            ToLongFunction<PartitionPlacement> amount) {
        Map<Integer, Long> sums = new TreeMap<>();
        layout.running().forEach(id -> sums.put(id, 0L));
        layout.placements()
                .forEach(placement -> brokers.apply(placement)
                        .forEach(id -> sums.merge(id, amount.applyAsLong(placement), Long::sum)));
        return sums;
    }
}
