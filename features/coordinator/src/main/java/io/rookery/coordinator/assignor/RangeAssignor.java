package io.rookery.coordinator.assignor;

import io.rookery.coordinator.format.PartitionId;
import io.rookery.coordinator.format.Partitions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Cuts each topic into consecutive ranges, one per subscriber. Topics with the same subscribers and partition count
 * are cut alike, so a member can join their records by key.
 */
final class RangeAssignor implements Assignor {
    @Override
    public List<Partitions> assign(List<Subscriber> subscribers) {
        List<List<PartitionId>> shares = Stream.<List<PartitionId>>generate(ArrayList::new)
                .limit(subscribers.size())
                .toList();
        Audiences.of(subscribers).forEach((topic, audience) -> {
            int waiting = audience.cardinality();
            int next = 0;
            for (int member : audience.stream().toArray()) {
                int end = next + (topic.partitionCount() - next + waiting - 1) / waiting;
                while (next < end) {
                    shares.get(member).add(new PartitionId(topic.id(), next++));
                }
                waiting--;
            }
        });
        return shares.stream().map(Partitions::new).toList();
    }
}
