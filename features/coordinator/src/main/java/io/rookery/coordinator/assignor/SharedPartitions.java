package io.rookery.coordinator.assignor;

import static java.util.Objects.requireNonNull;

import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.format.TopicIdPartition;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeSet;

/** The partitions of all topics that have the same subscribers. Any of them may go to any of those. */
final class SharedPartitions {
    private final BitSet subscribers;
    // By member, over all pools.
    private final int[] loads;
    private final Comparator<Integer> byLoad;
    private final Set<TopicIdPartition> unowned = new LinkedHashSet<>();
    private final Map<Integer, Deque<TopicIdPartition>> shares = new HashMap<>();

    SharedPartitions(BitSet subscribers, int[] loads) {
        this.subscribers = subscribers;
        this.loads = loads;
        byLoad = Comparator.<Integer>comparingInt(member -> loads[member]).thenComparingInt(member -> member);
    }

    int subscriberCount() {
        return subscribers.cardinality();
    }

    void offer(TopicMetadata topic) {
        for (int index = 0; index < topic.partitionCount(); index++) {
            unowned.add(new TopicIdPartition(topic.id(), index));
        }
    }

    /** Leaves the partition with the member, if it still exists and the member still subscribes. */
    void keep(int member, TopicIdPartition partition) {
        if (subscribers.get(member) && unowned.remove(partition)) {
            give(member, partition);
        }
    }

    void shareOutUnowned() {
        PriorityQueue<Integer> takers = new PriorityQueue<>(byLoad);
        subscribers.stream().forEach(takers::add);
        for (TopicIdPartition partition : unowned) {
            int taker = takers.remove();
            give(taker, partition);
            takers.add(taker);
        }
    }

    /** Moves partitions from the most to the least loaded for as long as that narrows a gap; false if none moved. */
    boolean level() {
        TreeSet<Integer> takers = new TreeSet<>(byLoad);
        subscribers.stream().forEach(takers::add);
        TreeSet<Integer> givers = new TreeSet<>(byLoad);
        givers.addAll(shares.keySet());
        boolean moved = false;
        while (!givers.isEmpty() && loads[givers.last()] > loads[takers.first()] + 1) {
            List<Integer> pair = List.of(givers.last(), takers.first());
            // Their loads place them in the sets, so they step out while those change.
            pair.forEach(givers::remove);
            pair.forEach(takers::remove);
            give(pair.get(1), takeFrom(pair.get(0)));
            takers.addAll(pair);
            pair.stream().filter(shares::containsKey).forEach(givers::add);
            moved = true;
        }
        return moved;
    }

    void addSharesTo(List<List<TopicIdPartition>> byMember) {
        shares.forEach((member, share) -> byMember.get(member).addAll(share));
    }

    private void give(int member, TopicIdPartition partition) {
        shares.computeIfAbsent(member, first -> new ArrayDeque<>()).addLast(partition);
        loads[member]++;
    }

    /** The one that came last, so what a member had before is the last to go. */
    private TopicIdPartition takeFrom(int member) {
        Deque<TopicIdPartition> share = requireNonNull(shares.get(member));
        if (share.size() == 1) {
            shares.remove(member);
        }
        loads[member]--;
        return share.removeLast();
    }
}
