package io.rookery.coordinator.route;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.coordinator.TopicMetadata;
import io.rookery.coordinator.TopicsImage;
import io.rookery.coordinator.shard.Shards;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.Optional;
import java.util.Set;

/** The topics of one picture of the cluster. */
record SnapshotTopics(ClusterSnapshot cluster) implements TopicsImage {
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

    /** The partition of a coordinator's topic that holds the id. */
    Optional<TopicPartition> partitionOf(String topic, String id) {
        return named(topic).map(known -> new TopicPartition(topic, Shards.partitionOf(id, known.partitionCount())));
    }

    /** Most updates only move leaders, which is nothing to a coordinator. */
    boolean hasSameTopicsAs(SnapshotTopics other) {
        return names().size() == other.names().size()
                && names().stream().allMatch(name -> named(name).equals(other.named(name)));
    }
}
