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
import java.util.function.IntToLongFunction;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes layouts, and measures them. */
public final class Layouts {
    public static final long MEGABYTE = 1 << 20;

    private Layouts() {}

    /** Brokers 1 to n, in racks by turns. The partitions are on the first few of them. */
    public static ClusterLayout random(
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

    /** Any number of brokers and racks, with disks of all sizes and traffic of all kinds, or none. */
    public static ClusterLayout any(Random random) {
        int brokers = random.nextInt(2, 9);
        int occupied = random.nextInt(1, brokers + 1);
        int most = Math.min(4, Math.min(occupied, brokers - 1));
        List<LongSupplier> amounts = List.of(
                () -> 0,
                () -> random.nextLong(100 * MEGABYTE),
                () -> random.nextInt(4) == 0 ? 1L << random.nextInt(40) : 0);
        ClusterLayout layout = random(
                random,
                brokers,
                occupied,
                random.nextInt(1, 5),
                random.nextInt(150),
                () -> random.nextInt(1, most + 1),
                amounts.get(random.nextInt(amounts.size())));
        LongSupplier in = amounts.get(random.nextInt(amounts.size()));
        LongSupplier out = amounts.get(random.nextInt(amounts.size()));
        return withTraffic(layout, placement -> new Traffic(in.getAsLong() / 10, out.getAsLong() / 10));
    }

    public static ClusterLayout withTraffic(ClusterLayout layout, Function<PartitionPlacement, Traffic> traffic) {
        return new ClusterLayout(
                layout.brokers(),
                layout.placements().stream()
                        .map(old -> new PartitionPlacement(
                                old.partition(), old.replicas(), old.bytes(), traffic.apply(old)))
                        .toList());
    }

    /** The disks hold nothing but the replicas. */
    public static ClusterLayout withDisks(ClusterLayout layout, IntToLongFunction totalBytes) {
        Map<Integer, Long> used = bytes(layout);
        return new ClusterLayout(
                layout.brokers().stream()
                        .map(broker -> {
                            long total = totalBytes.applyAsLong(broker.id());
                            return broker.with(new DiskSpace(total, total - used.get(broker.id())));
                        })
                        .toList(),
                layout.placements());
    }

    /** From nearly empty to nearly full, and small ones for brokers that hold nothing. */
    public static ClusterLayout withTightDisks(ClusterLayout layout, Random random) {
        Map<Integer, Long> used = bytes(layout);
        long most = Collections.max(used.values());
        return withDisks(
                layout,
                id -> MEGABYTE
                        + (long)
                                (used.get(id) == 0
                                        ? most * random.nextDouble(2)
                                        : used.get(id) / random.nextDouble(0.1, 0.99)));
    }

    public static double usedShare(ClusterLayout layout, int broker) {
        DiskSpace disk = layout.brokers().get(broker - 1).disk().orElseThrow();
        return (double) disk.usedBytes() / disk.totalBytes();
    }

    /** Bytes in on every replica; on the leader also bytes out, to consumers and to followers. */
    public static Map<Integer, Long> traffic(ClusterLayout layout) {
        Map<Integer, Long> sums = sum(
                layout,
                PartitionPlacement::replicas,
                placement -> placement.traffic().bytesIn());
        for (PartitionPlacement placement : layout.placements()) {
            long followers = placement.replicas().size() - 1;
            sums.merge(
                    placement.replicas().get(0),
                    placement.traffic().bytesOut()
                            + followers * placement.traffic().bytesIn(),
                    Long::sum);
        }
        return sums;
    }

    /** The greatest load as a multiple of the mean. */
    public static double peak(Map<Integer, Long> loads) {
        return (double) Collections.max(loads.values())
                * loads.size()
                / loads.values().stream().mapToLong(Long::longValue).sum();
    }

    public static Map<Integer, Long> replicas(ClusterLayout layout) {
        return sum(layout, PartitionPlacement::replicas, placement -> 1);
    }

    public static Map<Integer, Long> leaders(ClusterLayout layout) {
        return sum(layout, placement -> placement.replicas().subList(0, 1), placement -> 1);
    }

    public static Map<Integer, Long> bytes(ClusterLayout layout) {
        return sum(layout, PartitionPlacement::replicas, PartitionPlacement::bytes);
    }

    public static long spread(Map<Integer, Long> loads) {
        return Collections.max(loads.values()) - Collections.min(loads.values());
    }

    /** The pairs of these replicas that share a rack. */
    public static long crowding(ClusterLayout layout, List<Integer> replicas) {
        return replicas.stream()
                .collect(
                        Collectors.groupingBy(id -> layout.brokers().get(id - 1).rack(), Collectors.counting()))
                .values()
                .stream()
                .mapToLong(count -> count * (count - 1) / 2)
                .sum();
    }

    public static List<Integer> replace(List<Integer> replicas, int old, int next) {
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
