package io.rookery.coordinator.assignor;

import io.rookery.coordinator.format.PartitionSet;
import io.rookery.coordinator.format.TopicIdPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Cuts each topic into consecutive ranges, one per subscriber. Topics with the same subscribers and partition count
 * are cut alike, so a member can join their records by key.
 */
final class RangeAssignor implements Assignor {
    @Override
    public List<PartitionSet> assign(List<MemberSubscription> subscribers) {
        List<List<TopicIdPartition>> shares = Stream.<List<TopicIdPartition>>generate(ArrayList::new)
                .limit(subscribers.size())
                .toList();
        TopicSubscribers.of(subscribers).forEach((topic, subscribed) -> {
            int waiting = subscribed.cardinality();
            int next = 0;
            for (int member : subscribed.stream().toArray()) {
                int end = next + (topic.partitionCount() - next + waiting - 1) / waiting;
                while (next < end) {
                    shares.get(member).add(new TopicIdPartition(topic.id(), next++));
                }
                waiting--;
            }
        });
        return shares.stream().map(PartitionSet::new).toList();
    }
}
