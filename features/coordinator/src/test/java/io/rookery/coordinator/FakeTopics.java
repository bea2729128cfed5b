package io.rookery.coordinator;

import io.rookery.protocol.Uuid;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Topics for tests. Each change makes a new view. */
public record FakeTopics(Map<String, TopicMetadata> byName) implements TopicsImage {
    public static final FakeTopics NONE = new FakeTopics(Map.of());

    public FakeTopics with(TopicMetadata topic) {
        Map<String, TopicMetadata> next = new TreeMap<>(byName);
        next.put(topic.name(), topic);
        return new FakeTopics(next);
    }

    public FakeTopics without(String name) {
        Map<String, TopicMetadata> next = new TreeMap<>(byName);
        next.remove(name);
        return new FakeTopics(next);
    }

    @Override
    public Set<String> names() {
        return byName.keySet();
    }

    @Override
    public Optional<TopicMetadata> named(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    @Override
    public Optional<TopicMetadata> withId(Uuid id) {
        return byName.values().stream().filter(topic -> topic.id().equals(id)).findFirst();
    }
}
