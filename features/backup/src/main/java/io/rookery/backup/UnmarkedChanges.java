package io.rookery.backup;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.api.metadata.TopicState;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.backup.SeenPartitionEpochs;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the controller has told a broker since that last set its seen marker. */
record UnmarkedChanges(ClusterSnapshot marked, ClusterSnapshot current) {
    // A ZooKeeper that has lost the end of a large change is very likely to lack one of these.
    private static final int MOST_CHECKED = 500;

    /** The topics that have come or gone, or have other partitions or replicas. */
    Stream<String> reassignedTopics() {
        return Stream.concat(
                marked.topics().keySet().stream()
                        .filter(name -> current.topic(name).isEmpty()),
                current.topics().values().stream()
                        .filter(topic -> marked.topic(topic.name())
                                .filter(old -> old.equals(topic)
                                        || (old.id().equals(topic.id())
                                                && replicasOf(old).equals(replicasOf(topic))))
                                .isEmpty())
                        .map(TopicState::name));
    }

    List<SeenPartitionEpochs> partitions() {
        return current.topics().values().stream()
                .filter(topic -> !topic.equals(marked.topics().get(topic.name())))
                .flatMap(topic -> topic.partitions().entrySet().stream()
                        .filter(entry -> !marked.partition(new TopicPartition(topic.name(), entry.getKey()))
                                .equals(Optional.of(entry.getValue())))
                        .map(entry -> new SeenPartitionEpochs(
                                new TopicPartition(topic.name(), entry.getKey()),
                                topic.id(),
                                entry.getValue().term().epoch(),
                                entry.getValue().partitionEpoch())))
                .limit(MOST_CHECKED)
                .toList();
    }

    private static List<List<Integer>> replicasOf(TopicState topic) {
        return topic.partitions().values().stream()
                .map(PartitionMetadata::replicas)
                .toList();
    }
}
