package io.rookery.api.metadata;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.UpdateMetadataRequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Holds the latest snapshot. Any thread may use it. */
public final class MetadataCache {
    private static final byte WHOLE_CLUSTER = 2;

    private final List<Consumer<TopicChanges>> listeners = new CopyOnWriteArrayList<>();
    private final List<Consumer<Set<String>>> deletionListeners = new CopyOnWriteArrayList<>();
    private volatile ClusterSnapshot snapshot = ClusterSnapshot.EMPTY;
    private volatile Function<MetadataRequest, Optional<CompletionStage<?>>> failoverWaits =
            request -> Optional.empty();

    /** Whether the request lists every partition of the cluster. */
    public static boolean isComplete(UpdateMetadataRequest request) {
        return request.type() == WHOLE_CLUSTER;
    }

    public ClusterSnapshot snapshot() {
        return snapshot;
    }

    /** The function says what a client's request should wait for, if its answer is about to change. */
    public void useFailoverWaits(Function<MetadataRequest, Optional<CompletionStage<?>>> waits) {
        failoverWaits = waits;
    }

    /** Makes the answer at once, unless it would name a leader that is being replaced. Then the loop makes it later. */
    public <T> CompletionStage<T> afterFailover(
            MetadataRequest request, Executor loop, Supplier<CompletionStage<T>> answer) {
        return failoverWaits
                .apply(request)
                .map(wait -> wait.thenComposeAsync(over -> answer.get(), loop))
                .orElseGet(answer);
    }

    /** The listener gets the snapshots from before and after each update, on the thread that made it. */
    public void onChange(BiConsumer<ClusterSnapshot, ClusterSnapshot> listener) {
        listeners.add(changes -> listener.accept(changes.before(), changes.after()));
    }

    /** As {@link #onChange}, for a listener that would otherwise have to look through every topic. */
    public void onTopicChanges(Consumer<TopicChanges> listener) {
        listeners.add(listener);
    }

    /** The listener gets the names of the topics that an update deleted, after the others have heard of the change. */
    public void onTopicsDeleted(Consumer<Set<String>> listener) {
        deletionListeners.add(listener);
    }

    /**
     * For a broker that the controller's updates do not reach: it takes on what it has read in ZooKeeper since it had
     * this snapshot. If an update has come after all, that may be the newer, and nothing changes.
     */
    public synchronized void catchUp(
            ClusterSnapshot before, int controllerId, Map<TopicPartition, PartitionMetadata> stored) {
        if (snapshot.equals(before) && (controllerId != before.controllerId() || !stored.isEmpty())) {
            publish(MetadataUpdate.replace(before, controllerId, stored));
        }
    }

    public synchronized void update(UpdateMetadataRequest request) {
        ClusterSnapshot before = snapshot;
        if (request.isPreview() && before.brokers().isEmpty()) {
            return;
        }
        publish(MetadataUpdate.apply(
                before, request.isPreview() ? MetadataUpdate.knownPart(before, request) : request));
        Set<String> deleted = MetadataUpdate.deletedBy(request, before, snapshot);
        if (!deleted.isEmpty()) {
            deletionListeners.forEach(listener -> listener.accept(deleted));
        }
    }

    private void publish(TopicChanges changes) {
        snapshot = changes.after();
        listeners.forEach(listener -> listener.accept(changes));
    }
}
