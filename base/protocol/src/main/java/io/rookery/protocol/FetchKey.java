package io.rookery.protocol;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A partition as a fetch names it: by its topic's name up to version 12 and by its id after, with the other empty. */
public record FetchKey(String topic, Uuid topicId, int partition) {
    public static final int FIRST_VERSION_WITH_IDS = 13;

    public boolean hasSameTopic(FetchKey other) {
        return topicId.equals(other.topicId) && topic.equals(other.topic);
    }

    /** Groups only neighbours, because the order of a fetch's partitions decides which get its bytes. */
    public static <P, V, G> List<G> groupRuns(
            Collection<P> partitions,
            Function<P, FetchKey> keyOf,
            Function<P, V> valueOf,
            BiFunction<FetchKey, List<V>, G> group) {
        List<G> groups = new ArrayList<>(2);
        FetchKey previous = null;
        List<V> run = List.of();
        for (P partition : partitions) {
            FetchKey key = keyOf.apply(partition);
            if (previous == null || !key.hasSameTopic(previous)) {
                run = new ArrayList<>();
                groups.add(group.apply(key, run));
            }
            run.add(valueOf.apply(partition));
            previous = key;
        }
        return groups;
    }
}
