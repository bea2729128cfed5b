package io.rookery.healing.plan;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.TopicPartition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** A layout that is being changed. Partitions are numbered by rising size, so a search by size is one by number. */
final class DraftLayout {
    private final List<PartitionPlacement> original;
    private final long[] sizes;
    private final List<List<DraftBroker>> replicas = new ArrayList<>();
    private final SortedMap<Integer, DraftBroker> draftBrokers = new TreeMap<>();

    DraftLayout(ClusterLayout layout) {
        original = layout.placements().stream()
                .sorted(Comparator.comparingLong(PartitionPlacement::bytes)
                        .thenComparingInt(DraftLayout::shuffled)
                        .thenComparing(PartitionPlacement::partition))
                .toList();
        sizes = original.stream().mapToLong(PartitionPlacement::bytes).toArray();
        Map<String, Rack> racks = new HashMap<>();
        for (RunningBroker broker : layout.brokers()) {
            Rack rack = racks.computeIfAbsent(broker.rack(), name -> new Rack(size()));
            draftBrokers.put(broker.id(), new DraftBroker(broker.id(), true, rack, size()));
        }
        var unknown = new Rack(size());
        layout.down().forEach(id -> draftBrokers.put(id, new DraftBroker(id, false, unknown, size())));
        for (int partition = 0; partition < size(); partition++) {
            List<DraftBroker> holders = new ArrayList<>(originalReplicas(partition));
            replicas.add(holders);
            holders.get(0).leaders++;
            for (DraftBroker draftBroker : holders) {
                add(partition, draftBroker);
            }
        }
    }

    int size() {
        return sizes.length;
    }

    List<DraftBroker> draftBrokers() {
        return List.copyOf(draftBrokers.values());
    }

    TopicPartition name(int partition) {
        return original.get(partition).partition();
    }

    long bytes(int partition) {
        return sizes[partition];
    }

    List<DraftBroker> replicas(int partition) {
        return Collections.unmodifiableList(replicas.get(partition));
    }

    /** The smallest partition of at least this size that may move between the two, or {@link PartitionBitSet#NONE}. */
    int movableAtLeast(DraftBroker from, DraftBroker to, long bytes) {
        return PartitionBitSet.next(movable(from, to), countSmallerThan(bytes), size());
    }

    /** The largest partition of at most this size that may move between the two, or {@link PartitionBitSet#NONE}. */
    int movableAtMost(DraftBroker from, DraftBroker to, long bytes) {
        return PartitionBitSet.previous(movable(from, to), countSmallerThan(bytes + 1));
    }

    void moveReplica(int partition, DraftBroker from, DraftBroker to) {
        List<DraftBroker> changed = new ArrayList<>(replicas.get(partition));
        changed.set(changed.indexOf(from), to);
        arrange(partition, changed);
        from.partitions.flip(partition);
        from.rack.remove(partition);
        from.replicas--;
        from.bytes -= bytes(partition);
        add(partition, to);
    }

    void prefer(int partition, DraftBroker leader) {
        List<DraftBroker> changed = new ArrayList<>(replicas.get(partition));
        Collections.swap(changed, 0, changed.indexOf(leader));
        arrange(partition, changed);
    }

    /** Gives a replica that left and came back its old place, so that no leader changes for nothing. */
    void restoreOrder() {
        for (int partition = 0; partition < size(); partition++) {
            List<DraftBroker> before = originalReplicas(partition);
            List<DraftBroker> now = replicas.get(partition);
            Deque<DraftBroker> newcomers = new ArrayDeque<>(now);
            newcomers.removeAll(before);
            arrange(
                    partition,
                    before.stream()
                            .map(draftBroker -> now.contains(draftBroker) ? draftBroker : newcomers.remove())
                            .toList());
        }
    }

    List<PlannedReassignment> reassignments() {
        return IntStream.range(0, size())
                .mapToObj(partition -> new PlannedReassignment(
                        name(partition),
                        original.get(partition).replicas(),
                        replicas.get(partition).stream()
                                .map(draftBroker -> draftBroker.id)
                                .toList(),
                        bytes(partition)))
                .filter(reassignment -> !reassignment.from().equals(reassignment.to()))
                .sorted(Comparator.comparing(PlannedReassignment::partition))
                .toList();
    }

    /** Among partitions of one size, this mixes the topics, so that a new broker gets some of each. */
    private static int shuffled(PartitionPlacement placement) {
        return new SplittableRandom(placement.partition().toString().hashCode()).nextInt();
    }

    private static IntToLongFunction movable(DraftBroker from, DraftBroker to) {
        return word -> {
            long lacking = from.partitions.word(word) & ~to.partitions.word(word);
            return lacking == 0 ? 0 : lacking & from.rack.mayGiveTo(to.rack, word);
        };
    }

    private List<DraftBroker> originalReplicas(int partition) {
        return original.get(partition).replicas().stream()
                .map(id -> requireNonNull(draftBrokers.get(id)))
                .toList();
    }

    private void add(int partition, DraftBroker draftBroker) {
        draftBroker.partitions.flip(partition);
        draftBroker.rack.add(partition);
        draftBroker.replicas++;
        draftBroker.bytes += bytes(partition);
    }

    private void arrange(int partition, List<DraftBroker> order) {
        replicas.set(partition, order).get(0).leaders--;
        order.get(0).leaders++;
    }

    private int countSmallerThan(long bytes) {
        int low = 0;
        int high = sizes.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sizes[middle] < bytes) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
