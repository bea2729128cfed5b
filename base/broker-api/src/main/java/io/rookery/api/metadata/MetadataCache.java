package io.rookery.api.metadata;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.UpdateMetadataRequest;
import io.rookery.replication.replica.ClusterView;
import io.rookery.protocol.LeaderAndEpoch;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Holds the latest snapshot. Any thread may read it; one at a time may update it. */
public final class MetadataCache implements ClusterView {
    private static final byte WHOLE_CLUSTER = 2;

    private final List<BiConsumer<ClusterSnapshot, ClusterSnapshot>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Set<String>>> deletionListeners = new CopyOnWriteArrayList<>();
    private volatile ClusterSnapshot snapshot = ClusterSnapshot.EMPTY;

    /** Whether the request lists every partition of the cluster. */
    public static boolean isComplete(UpdateMetadataRequest request) {
        return request.type() == WHOLE_CLUSTER;
    }

    public ClusterSnapshot snapshot() {
        return snapshot;
    }

    /** The listener gets the snapshots from before and after each update, on the thread that made it. */
    public void onChange(BiConsumer<ClusterSnapshot, ClusterSnapshot> listener) {
        listeners.add(listener);
    }

    /** The listener gets the names of the topics that an update deleted, after the others have heard of the change. */
    public void onTopicsDeleted(Consumer<Set<String>> listener) {
        deletionListeners.add(listener);
    }

    public void update(UpdateMetadataRequest request) {
        ClusterSnapshot before = snapshot;
        ClusterSnapshot after = MetadataUpdate.apply(before, request);
        snapshot = after;
        listeners.forEach(listener -> listener.accept(before, after));
        Set<String> deleted = MetadataUpdate.deletedBy(request, before, after);
        if (!deleted.isEmpty()) {
            deletionListeners.forEach(listener -> listener.accept(deleted));
        }
    }

    @Override
    public Optional<String> topicName(Uuid topicId) {
        return Optional.ofNullable(snapshot.topicNames().get(topicId));
    }

    @Override
    public Optional<LeaderAndEpoch> termOf(TopicPartition partition) {
        return snapshot.partition(partition).map(PartitionMetadata::term);
    }

    @Override
    public List<Integer> isrOf(TopicPartition partition) {
        return snapshot.partition(partition).map(PartitionMetadata::isr).orElse(List.of());
    }

    @Override
    public int replicaCountOf(TopicPartition partition) {
        return snapshot.partition(partition)
                .map(state -> state.replicas().size())
                .orElse(0);
    }

    @Override
    public boolean isLive(int brokerId) {
        return snapshot.brokers().containsKey(brokerId);
    }

    @Override
    public Optional<String> rackOf(int brokerId) {
        return Optional.ofNullable(snapshot.brokers().get(brokerId)).map(BrokerNode::rack);
    }
}
