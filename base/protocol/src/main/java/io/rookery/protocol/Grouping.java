package io.rookery.protocol;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Messages nest partitions under their topics; brokers work with flat lists. */
public final class Grouping {
    private Grouping() {}

    /** One group for each topic, in the order in which the topics first appear. */
    public static <P, K, G> List<G> byTopic(
            Collection<P> partitions, Function<P, K> topicOf, BiFunction<K, List<P>, G> group) {
        Map<K, List<P>> topics = new LinkedHashMap<>();
        for (P partition : partitions) {
            topics.computeIfAbsent(topicOf.apply(partition), topic -> new ArrayList<>())
                    .add(partition);
        }
        List<G> groups = new ArrayList<>(topics.size());
        topics.forEach((topic, ofTopic) -> groups.add(group.apply(topic, ofTopic)));
        return groups;
    }
}
