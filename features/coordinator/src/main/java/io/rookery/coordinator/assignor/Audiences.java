package io.rookery.coordinator.assignor;

import io.rookery.coordinator.Topic;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Who subscribes to what. */
final class Audiences {
    private Audiences() {}

    /** For each topic, in order of name, the positions of its subscribers. */
    static Map<Topic, BitSet> of(List<Subscriber> subscribers) {
        Map<Topic, BitSet> audiences = new HashMap<>();
        for (int member = 0; member < subscribers.size(); member++) {
            for (Topic topic : subscribers.get(member).topics()) {
                audiences.computeIfAbsent(topic, first -> new BitSet()).set(member);
            }
        }
        Map<Topic, BitSet> sorted = new TreeMap<>(Comparator.comparing(Topic::name));
        sorted.putAll(audiences);
        return sorted;
    }
}
