package io.rookery.coordinator.assignor;

import io.rookery.coordinator.format.PartitionId;
import io.rookery.coordinator.format.Partitions;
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
    public List<Partitions> assign(List<Subscriber> subscribers) {
        int[] loads = new int[subscribers.size()];
        Map<BitSet, Pool> byAudience = new LinkedHashMap<>();
        Map<Uuid, Pool> byTopic = new HashMap<>();
        Audiences.of(subscribers).forEach((topic, audience) -> {
            Pool pool = byAudience.computeIfAbsent(audience, members -> new Pool(members, loads));
            pool.offer(topic);
            byTopic.put(topic.id(), pool);
        });
        for (int member = 0; member < subscribers.size(); member++) {
            // Members give from the end, and in this order that takes from all of their topics alike.
            List<PartitionId> previous =
                    new ArrayList<>(subscribers.get(member).previous().list());
            previous.sort(Comparator.comparingInt(PartitionId::index));
            for (PartitionId partition : previous) {
                Pool pool = byTopic.get(partition.topicId());
                if (pool != null) {
                    pool.keep(member, partition);
                }
            }
        }
        // Partitions with few takers go first, while those still have room.
        List<Pool> pools = new ArrayList<>(byAudience.values());
        pools.sort(Comparator.comparingInt(Pool::audienceSize));
        pools.forEach(Pool::shareOutUnowned);
        boolean moved = true;
        while (moved) {
            moved = false;
            for (Pool pool : pools) {
                moved |= pool.level();
            }
        }
        List<List<PartitionId>> shares = Stream.<List<PartitionId>>generate(ArrayList::new)
                .limit(subscribers.size())
                .toList();
        pools.forEach(pool -> pool.addSharesTo(shares));
        return shares.stream().map(Partitions::new).toList();
    }
}
