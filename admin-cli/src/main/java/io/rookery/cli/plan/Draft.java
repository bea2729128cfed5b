package io.rookery.cli.plan;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.PartitionState;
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
import org.apache.kafka.common.TopicPartition;

/** A layout that is being changed. Partitions are numbered by rising size, so a search by size is one by number. */
final class Draft {
    private final List<Placement> original;
    private final long[] sizes;
    private final List<List<Host>> replicas = new ArrayList<>();
    private final SortedMap<Integer, Host> hosts = new TreeMap<>();

    Draft(Layout layout) {
        original = layout.placements().stream()
                .sorted(Comparator.comparingLong(Placement::bytes)
                        .thenComparingInt(Draft::shuffled)
                        .thenComparing(Placement::partition, PartitionState.ORDER))
                .toList();
        sizes = original.stream().mapToLong(Placement::bytes).toArray();
        Map<String, Rack> racks = new HashMap<>();
        for (Broker broker : layout.brokers()) {
            Rack rack = racks.computeIfAbsent(broker.rack(), name -> new Rack(size()));
            hosts.put(broker.id(), new Host(broker.id(), true, rack, size()));
        }
        var unknown = new Rack(size());
        layout.down().forEach(id -> hosts.put(id, new Host(id, false, unknown, size())));
        for (int partition = 0; partition < size(); partition++) {
            List<Host> holders = new ArrayList<>(originalReplicas(partition));
            replicas.add(holders);
            holders.get(0).leaders++;
            for (Host host : holders) {
                add(partition, host);
            }
        }
    }

    int size() {
        return sizes.length;
    }

    List<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    TopicPartition name(int partition) {
        return original.get(partition).partition();
    }

    long bytes(int partition) {
        return sizes[partition];
    }

    List<Host> replicas(int partition) {
        return Collections.unmodifiableList(replicas.get(partition));
    }

    /** The smallest partition of at least this size that may move between the two, or {@link Bits#NONE}. */
    int movableAtLeast(Host from, Host to, long bytes) {
        return Bits.next(movable(from, to), countSmallerThan(bytes), size());
    }

    /** The largest partition of at most this size that may move between the two, or {@link Bits#NONE}. */
    int movableAtMost(Host from, Host to, long bytes) {
        return Bits.previous(movable(from, to), countSmallerThan(bytes + 1));
    }

    void move(int partition, Host from, Host to) {
        List<Host> changed = new ArrayList<>(replicas.get(partition));
        changed.set(changed.indexOf(from), to);
        arrange(partition, changed);
        from.partitions.flip(partition);
        from.rack.remove(partition);
        from.replicas--;
        from.bytes -= bytes(partition);
        add(partition, to);
    }

    void prefer(int partition, Host leader) {
        List<Host> changed = new ArrayList<>(replicas.get(partition));
        Collections.swap(changed, 0, changed.indexOf(leader));
        arrange(partition, changed);
    }

    /** Gives a replica that left and came back its old place, so that no leader changes for nothing. */
    void restoreOrder() {
        for (int partition = 0; partition < size(); partition++) {
            List<Host> before = originalReplicas(partition);
            List<Host> now = replicas.get(partition);
            Deque<Host> newcomers = new ArrayDeque<>(now);
            newcomers.removeAll(before);
            arrange(
                    partition,
                    before.stream()
                            .map(host -> now.contains(host) ? host : newcomers.remove())
                            .toList());
        }
    }

    List<Move> moves() {
        return IntStream.range(0, size())
                .mapToObj(partition -> new Move(
                        name(partition),
                        original.get(partition).replicas(),
                        replicas.get(partition).stream().map(host -> host.id).toList(),
                        bytes(partition)))
                .filter(move -> !move.from().equals(move.to()))
                .sorted(Comparator.comparing(Move::partition, PartitionState.ORDER))
                .toList();
    }

    /** Among partitions of one size, this mixes the topics, so that a new broker gets some of each. */
    private static int shuffled(Placement placement) {
        return new SplittableRandom(placement.partition().toString().hashCode()).nextInt();
    }

    private static IntToLongFunction movable(Host from, Host to) {
        return word -> {
            long lacking = from.partitions.word(word) & ~to.partitions.word(word);
            return lacking == 0 ? 0 : lacking & from.rack.mayGiveTo(to.rack, word);
        };
    }

    private List<Host> originalReplicas(int partition) {
        return original.get(partition).replicas().stream()
                .map(id -> requireNonNull(hosts.get(id)))
                .toList();
    }

    private void add(int partition, Host host) {
        host.partitions.flip(partition);
        host.rack.add(partition);
        host.replicas++;
        host.bytes += bytes(partition);
    }

    private void arrange(int partition, List<Host> order) {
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
