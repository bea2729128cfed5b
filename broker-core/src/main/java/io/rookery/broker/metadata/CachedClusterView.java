package io.rookery.broker.metadata;

import io.rookery.api.metadata.BrokerNode;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.replication.replica.ClusterView;
import java.util.List;
import java.util.Optional;

/** The metadata cache as replication sees it. */
public record CachedClusterView(MetadataCache metadata) implements ClusterView {
    @Override
    public Optional<String> topicName(Uuid topicId) {
        return Optional.ofNullable(metadata.snapshot().topicNames().get(topicId));
    }

    @Override
    public Optional<LeaderAndEpoch> termOf(TopicPartition partition) {
        return metadata.snapshot().partition(partition).map(PartitionMetadata::term);
    }

    @Override
    public List<Integer> isrOf(TopicPartition partition) {
        return metadata.snapshot()
                .partition(partition)
                .map(PartitionMetadata::isr)
                .orElse(List.of());
    }

    @Override
    public int replicaCountOf(TopicPartition partition) {
        return metadata.snapshot()
                .partition(partition)
                .map(state -> state.replicas().size())
                .orElse(0);
    }

    @Override
    public boolean isLive(int brokerId) {
        return metadata.snapshot().brokers().containsKey(brokerId);
    }

    @Override
    public Optional<String> rackOf(int brokerId) {
        return Optional.ofNullable(metadata.snapshot().brokers().get(brokerId)).map(BrokerNode::rack);
    }
}
