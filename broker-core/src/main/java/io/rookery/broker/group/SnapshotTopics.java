package io.rookery.broker.group;

import io.rookery.broker.metadata.ClusterSnapshot;
import io.rookery.coordinator.Topic;
import io.rookery.coordinator.TopicView;
import io.rookery.protocol.Uuid;
import java.util.Optional;
import java.util.Set;

/** The topics of one picture of the cluster. */
record SnapshotTopics(ClusterSnapshot cluster) implements TopicView {
    @Override
    public Set<String> names() {
        return cluster.topics().keySet();
    }

    @Override
    public Optional<Topic> named(String name) {
        return cluster.topic(name)
                .map(topic ->
                        new Topic(topic.name(), topic.id(), topic.partitions().lastKey() + 1));
    }

    @Override
    public Optional<Topic> withId(Uuid id) {
        return Optional.ofNullable(cluster.topicNames().get(id)).flatMap(this::named);
    }

    /** Most updates only move leaders, which is nothing to a group. */
    boolean hasSameTopicsAs(SnapshotTopics other) {
        return names().size() == other.names().size()
                && names().stream().allMatch(name -> named(name).equals(other.named(name)));
    }
}
