package io.rookery.coordinator.assignor;

import io.rookery.coordinator.TopicMetadata;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Who subscribes to what. */
final class TopicSubscribers {
    private TopicSubscribers() {}

    /** For each topic, in order of name, the positions of its subscribers. */
    static Map<TopicMetadata, BitSet> of(List<MemberSubscription> subscribers) {
        Map<TopicMetadata, BitSet> byTopic = new HashMap<>();
        for (int member = 0; member < subscribers.size(); member++) {
            for (TopicMetadata topic : subscribers.get(member).topics()) {
                byTopic.computeIfAbsent(topic, first -> new BitSet()).set(member);
            }
        }
        Map<TopicMetadata, BitSet> sorted = new TreeMap<>(Comparator.comparing(TopicMetadata::name));
        sorted.putAll(byTopic);
        return sorted;
    }
}
