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
import java.util.Optional;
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
    private final List<DraftBroker> receivers;
    private final DiskCeiling ceiling;
    private final boolean knowsAllRacks;
    /** The partitions that no search offers any more. */
    private final PartitionBitSet fixed;

    DraftLayout(ClusterLayout layout) {
        record Ranked(PartitionPlacement placement, int rank) {}
        original = layout.placements().stream()
                .map(placement -> new Ranked(placement, shuffled(placement)))
                .sorted(Comparator.<Ranked>comparingLong(
                                ranked -> ranked.placement().bytes())
                        .thenComparingInt(Ranked::rank)
                        .thenComparing(ranked -> ranked.placement().partition()))
                .map(Ranked::placement)
                .toList();
        sizes = original.stream().mapToLong(PartitionPlacement::bytes).toArray();
        fixed = new PartitionBitSet(size());
        Map<String, Rack> racks = new HashMap<>();
        for (RunningBroker broker : layout.brokers()) {
            Rack rack = racks.computeIfAbsent(broker.rack(), name -> new Rack(size()));
            draftBrokers.put(
                    broker.id(), new DraftBroker(broker.id(), !broker.isDrained(), rack, broker.disk(), size()));
        }
        knowsAllRacks = racks.size() > 1 && !racks.containsKey("");
        var unknown = new Rack(size());
        layout.down()
                .forEach(id -> draftBrokers.put(id, new DraftBroker(id, false, unknown, Optional.empty(), size())));
        for (int partition = 0; partition < size(); partition++) {
            List<DraftBroker> holders = originalReplicas(partition);
            replicas.add(holders);
            countLeader(partition, 1);
            for (DraftBroker holder : holders) {
                countReplica(partition, holder, 1);
                holder.rack.add(partition);
            }
        }
        receivers = draftBrokers.values().stream()
                .filter(broker -> broker.mayReceive)
                .toList();
        ceiling = DiskCeiling.of(receivers);
        for (DraftBroker broker : receivers) {
            broker.disk.ifPresent(disk -> {
                broker.roomBelowCeiling = ceiling.roomOn(disk);
                broker.roomForCopies = disk.roomForCopies();
            });
        }
    }

    int size() {
        return sizes.length;
    }

    /** The brokers that run and are not drained, by id. Balancing takes place among them alone. */
    List<DraftBroker> receivers() {
        return receivers;
    }

    DiskCeiling ceiling() {
        return ceiling;
    }

    /** Whether there are several racks, and every running broker names one. */
    boolean knowsAllRacks() {
        return knowsAllRacks;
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

    boolean isLedBy(int partition, DraftBroker broker) {
        return replicas.get(partition).get(0).equals(broker);
    }

    long trafficOfLeading(int partition) {
        PartitionPlacement placement = original.get(partition);
        return placement.traffic().ofLeading(placement.replicas().size());
    }

    /** What one of its replicas would carry if they took turns to lead. */
    long trafficShare(int partition) {
        return bytesIn(partition)
                + trafficOfLeading(partition) / replicas.get(partition).size();
    }

    /** What a broker that holds it carries for it. */
    long trafficOn(int partition, DraftBroker holder) {
        return bytesIn(partition) + (isLedBy(partition, holder) ? trafficOfLeading(partition) : 0);
    }

    /** The smallest partition of at least this size that may move between the two, or {@link PartitionBitSet#NONE}. */
    int movableAtLeast(DraftBroker from, DraftBroker to, long bytes) {
        int found = PartitionBitSet.next(movable(from, to), countSmallerThan(bytes), size());
        return found != PartitionBitSet.NONE && bytes(found) <= to.room() ? found : PartitionBitSet.NONE;
    }

    /** The largest partition of at most this size that may move between the two, or {@link PartitionBitSet#NONE}. */
    int movableAtMost(DraftBroker from, DraftBroker to, long bytes) {
        return PartitionBitSet.previous(movable(from, to), countSmallerThan(Math.min(bytes, to.room()) + 1));
    }

    /** Each partition that could be the next to move between the two. */
    IntStream allMovable(DraftBroker from, DraftBroker to) {
        return all(movable(from, to)).takeWhile(partition -> bytes(partition) <= to.room());
    }

    IntStream ledAndFollowed(DraftBroker leader, DraftBroker follower) {
        return all(word -> leader.partitions.word(word) & follower.partitions.word(word) & ~fixed.word(word))
                .filter(partition -> isLedBy(partition, leader));
    }

    IntStream held(DraftBroker broker) {
        return all(broker.partitions::word);
    }

    /** Keeps a partition as it is now. */
    void fix(int partition) {
        fixed.flip(partition);
    }

    /** The new replica takes the old one's place in the order, so a leadership moves with it. */
    void moveReplica(int partition, DraftBroker from, DraftBroker to) {
        List<DraftBroker> changed = new ArrayList<>(replicas.get(partition));
        changed.set(changed.indexOf(from), to);
        arrange(partition, changed);
        countReplica(partition, from, -1);
        countReplica(partition, to, 1);
        from.rack.remove(partition);
        to.rack.add(partition);
        takeRoom(partition, from, -bytes(partition));
        takeRoom(partition, to, bytes(partition));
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

    PlannedReassignment reassignment(int partition) {
        return new PlannedReassignment(
                name(partition),
                original.get(partition).replicas(),
                replicas.get(partition).stream().map(broker -> broker.id).toList(),
                bytes(partition));
    }

    List<PlannedReassignment> reassignments() {
        return IntStream.range(0, size())
                .mapToObj(this::reassignment)
                .filter(reassignment -> !reassignment.from().equals(reassignment.to()))
                .sorted(Comparator.comparing(PlannedReassignment::partition))
                .toList();
    }

    /** Among partitions of one size, this mixes the topics, so that a new broker gets some of each. */
    private static int shuffled(PartitionPlacement placement) {
        return new SplittableRandom(placement.partition().toString().hashCode()).nextInt();
    }

    private IntToLongFunction movable(DraftBroker from, DraftBroker to) {
        return word -> {
            long lacking = from.partitions.word(word) & ~to.partitions.word(word) & ~fixed.word(word);
            return lacking == 0 ? 0 : lacking & from.rack.mayGiveTo(to.rack, word);
        };
    }

    private List<DraftBroker> originalReplicas(int partition) {
        return original.get(partition).replicas().stream()
                .map(id -> requireNonNull(draftBrokers.get(id)))
                .toList();
    }

    private IntStream all(IntToLongFunction words) {
        return IntStream.iterate(
                PartitionBitSet.next(words, 0, size()),
                partition -> partition != PartitionBitSet.NONE,
                partition -> PartitionBitSet.next(words, partition + 1, size()));
    }

    private long bytesIn(int partition) {
        return original.get(partition).traffic().bytesIn();
    }

    private void countReplica(int partition, DraftBroker broker, int sign) {
        broker.partitions.flip(partition);
        broker.replicas += sign;
        broker.bytes += sign * bytes(partition);
        broker.traffic += sign * bytesIn(partition);
        broker.trafficShare += sign * trafficShare(partition);
    }

    private void countLeader(int partition, int sign) {
        DraftBroker leader = replicas.get(partition).get(0);
        leader.leaders += sign;
        leader.traffic += sign * trafficOfLeading(partition);
    }

    private void takeRoom(int partition, DraftBroker broker, long bytes) {
        broker.roomBelowCeiling -= bytes;
        if (!original.get(partition).replicas().contains(broker.id)) {
            broker.roomForCopies -= bytes;
        }
    }

    private void arrange(int partition, List<DraftBroker> order) {
        countLeader(partition, -1);
        replicas.set(partition, order);
        countLeader(partition, 1);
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
