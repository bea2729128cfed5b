package io.rookery.api.metadata;

import java.util.Set;
import java.util.stream.Stream;

/**
 * One update of the metadata cache.
 *
 * @param names every topic that may differ between the two snapshots
 */
public record TopicChanges(ClusterSnapshot before, ClusterSnapshot after, Set<String> names) {
    /** The topics that the later snapshot has no more, as they were. */
    public Stream<TopicState> removed() {
        return names.stream().filter(name -> after.topic(name).isEmpty()).flatMap(name -> before.topic(name).stream());
    }

    /** The others, as they are now. */
    public Stream<TopicState> present() {
        return names.stream().flatMap(name -> after.topic(name).stream());
    }
}
