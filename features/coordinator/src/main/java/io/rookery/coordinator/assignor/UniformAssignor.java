package io.rookery.coordinator.assignor;

import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.Uuid;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Evens out the number of partitions per member and moves few. In the result, no member has a partition that could
 * go to a subscriber with two fewer.
 */
final class UniformAssignor implements Assignor {
    @Override
    public List<PartitionSet> assign(List<MemberSubscription> subscribers) {
        int[] loads = new int[subscribers.size()];
        Map<BitSet, SharedPartitions> bySubscribers = new LinkedHashMap<>();
        Map<Uuid, SharedPartitions> byTopic = new HashMap<>();
        TopicSubscribers.of(subscribers).forEach((topic, subscribed) -> {
            SharedPartitions pool =
                    bySubscribers.computeIfAbsent(subscribed, members -> new SharedPartitions(members, loads));
            pool.offer(topic);
            byTopic.put(topic.id(), pool);
        });
        for (int member = 0; member < subscribers.size(); member++) {
            // Members give from the end, and in this order that takes from all of their topics alike.
            List<TopicIdPartition> previous =
                    new ArrayList<>(subscribers.get(member).previous().list());
            previous.sort(Comparator.comparingInt(TopicIdPartition::index));
            for (TopicIdPartition partition : previous) {
                SharedPartitions pool = byTopic.get(partition.topicId());
                if (pool != null) {
                    pool.keep(member, partition);
                }
            }
        }
        // Partitions with few takers go first, while those still have room.
        List<SharedPartitions> pools = new ArrayList<>(bySubscribers.values());
        pools.sort(Comparator.comparingInt(SharedPartitions::subscriberCount));
        pools.forEach(SharedPartitions::shareOutUnowned);
        boolean moved = true;
        while (moved) {
            moved = false;
            for (SharedPartitions pool : pools) {
                moved |= pool.level();
            }
        }
        List<List<TopicIdPartition>> shares = Stream.<List<TopicIdPartition>>generate(ArrayList::new)
                .limit(subscribers.size())
                .toList();
        pools.forEach(pool -> pool.addSharesTo(shares));
        return shares.stream().map(PartitionSet::new).toList();
    }
}
