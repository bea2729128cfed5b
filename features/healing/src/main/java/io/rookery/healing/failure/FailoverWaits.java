package io.rookery.healing.failure;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.registry.Waits;
import io.rookery.runtime.Scheduler;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Holds back the Metadata answers that would name a crashed leader, until its successor is known. A client that is told
 * the old leader again pauses for longer each time, and so learns of the new one late. Any thread may call it.
 */
final class FailoverWaits {
    // Later replies on the connection wait too, and a client may time out after a second.
    private static final long MOST_PER_REQUEST_MILLIS = 500;
    // Without ZooKeeper there is no successor to wait for.
    private static final long MOST_PER_CRASH_MILLIS = 2000;

    private final MetadataCache metadata;
    private final Scheduler scheduler;
    private final Map<Integer, CompletableFuture<Void>> crashed = new ConcurrentSkipListMap<>();

    FailoverWaits(MetadataCache metadata, Scheduler scheduler) {
        this.metadata = metadata;
        this.scheduler = scheduler;
        metadata.onChange((before, after) -> crashed.keySet().stream()
                .filter(broker -> !after.brokers().containsKey(broker))
                .forEach(this::end));
    }

    /** The broker's port refuses connections. */
    void begin(int broker) {
        var over = new CompletableFuture<Void>();
        if (crashed.putIfAbsent(broker, over) == null) {
            scheduler.after(MOST_PER_CRASH_MILLIS, () -> {
                crashed.remove(broker, over);
                over.complete(null);
            });
        }
    }

    /** The broker has left the metadata, or is alive after all. */
    void end(int broker) {
        CompletableFuture<Void> over = crashed.remove(broker);
        if (over != null) {
            over.complete(null);
        }
    }

    /** A request for all topics is not held, as the tools that show the cluster send those. */
    Optional<CompletionStage<?>> waitFor(MetadataRequest request) {
        List<MetadataRequest.Topic> topics = request.topics();
        if (crashed.isEmpty() || topics == null) {
            return Optional.empty();
        }
        ClusterSnapshot cluster = metadata.snapshot();
        return topics.stream()
                .flatMap(asked -> nameOf(asked, cluster).stream())
                .distinct()
                .flatMap(name -> cluster.topic(name).stream())
                .flatMap(topic -> topic.partitions().values().stream())
                .flatMap(partition ->
                        Optional.ofNullable(crashed.get(partition.term().leader())).stream())
                .findFirst()
                .map(over -> Waits.atMost(MOST_PER_REQUEST_MILLIS, over, scheduler));
    }

    private static Optional<String> nameOf(MetadataRequest.Topic asked, ClusterSnapshot cluster) {
        return Optional.ofNullable(
                asked.topicId().isZero() ? asked.name() : cluster.topicNames().get(asked.topicId()));
    }
}
