package io.rookery.coordinator;

import io.rookery.protocol.Uuid;
import java.util.Optional;
import java.util.Set;

/** The cluster's topics at one moment. It never changes. */
public interface TopicView {
    Set<String> names();

    Optional<Topic> named(String name);

    Optional<Topic> withId(Uuid id);

    /** Stands in until the broker has heard of any topic. */
    static TopicView empty() {
        return new TopicView() {
            @Override
            public Set<String> names() {
                return Set.of();
            }

            @Override
            public Optional<Topic> named(String name) {
                return Optional.empty();
            }

            @Override
            public Optional<Topic> withId(Uuid id) {
                return Optional.empty();
            }
        };
    }
}
