package io.rookery.coordinator;

import io.rookery.protocol.Uuid;
import java.util.Optional;
import java.util.Set;

/** The cluster's topics at one moment. It never changes. */
public interface TopicsImage {
    Set<String> names();

    Optional<TopicMetadata> named(String name);

    Optional<TopicMetadata> withId(Uuid id);

    /** Stands in until the broker has heard of any topic. */
    static TopicsImage empty() {
        return new TopicsImage() {
            @Override
            public Set<String> names() {
                return Set.of();
            }

            @Override
            public Optional<TopicMetadata> named(String name) {
                return Optional.empty();
            }

            @Override
            public Optional<TopicMetadata> withId(Uuid id) {
                return Optional.empty();
            }
        };
    }
}
