package io.rookery.coordinator.route;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.TopicsImage;
import io.rookery.protocol.Uuid;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The topics of one snapshot of the metadata cache. */
record SnapshotTopics(ClusterSnapshot cluster) implements TopicsImage {
    /** The listener hears when topics come, go or grow. */
    static void follow(MetadataCache metadata, Consumer<TopicsImage> listener) {
        metadata.onTopicChanges(changes -> {
            var topics = new SnapshotTopics(changes.after());
            if (!topics.agreesOn(changes.names(), new SnapshotTopics(changes.before()))) {
                listener.accept(topics);
            }
        });
    }

    @Override
    public Set<String> names() {
        return cluster.topics().keySet();
    }

    @Override
    public Optional<TopicMetadata> named(String name) {
        return cluster.topic(name)
                .map(topic -> new TopicMetadata(
                        topic.name(), topic.id(), topic.partitions().lastKey() + 1));
    }

    @Override
    public Optional<TopicMetadata> withId(Uuid id) {
        return Optional.ofNullable(cluster.topicNames().get(id)).flatMap(this::named);
    }

    /** Most updates only move leaders, which is nothing to a coordinator. */
    private boolean agreesOn(Set<String> names, SnapshotTopics other) {
        return names.stream().allMatch(name -> named(name).equals(other.named(name)));
    }
}
