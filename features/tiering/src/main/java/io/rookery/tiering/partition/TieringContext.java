package io.rookery.tiering.partition;

import io.rookery.api.BrokerContext;
import io.rookery.api.progress.ProgressStore;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.TopicStore;
import io.rookery.replication.replica.Replica;
import io.rookery.runtime.Clock;
import io.rookery.tiering.layout.ManifestPageCache;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.layout.RemoteHead;
import io.rookery.tiering.policy.TieringPolicy;
import io.rookery.tiering.policy.TieringSettings;
import io.rookery.tiering.read.RemoteRecords;
import io.rookery.tiering.read.RemoteSegmentReader;
import io.rookery.tiering.store.ObjectStore;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What the tiered replicas of a broker share. */
public record TieringContext(
        BrokerContext broker,
        ProgressStore progress,
        ObjectStore store,
        RemoteSegmentReader segments,
        ManifestPageCache pages,
        RemoteQuotas quotas,
        BooleanSupplier isCleanupPaused,
        Executor lane) {
    private static final long LONGEST_RETRY_MILLIS = 5000;

    long intervalMillis() {
        return broker.settings().get(TieringSettings.TASK_INTERVAL_MS);
    }

    long retryMillis() {
        return Math.min(intervalMillis(), LONGEST_RETRY_MILLIS);
    }

    Clock clock() {
        return broker.environment().clock();
    }

    Uuid newId() {
        return Uuid.random(broker.environment().random());
    }

    /** What the lane attaches to the result also runs on the lane. */
    <T> CompletionStage<T> onLane(CompletionStage<T> stage) {
        return stage.whenCompleteAsync((result, failure) -> {}, lane);
    }

    /** For work that may wait for a disk. It ends on the lane. */
    <T> CompletionStage<T> onDisk(Supplier<T> work) {
        return onLane(CompletableFuture.supplyAsync(work, broker.scheduler().brokerReaders()));
    }

    RemoteRecords recordsOf(PartitionFolder folder, RemoteHead head) {
        return new RemoteRecords(
                folder, head, pages.in(folder), segments, broker.scheduler().workers());
    }

    /**
     * Whether ZooKeeper has these settings now, for this very topic. Whatever deletes on a setting's word asks first,
     * since a broker may have missed a change. A restored ZooKeeper counts only once every broker has had its say.
     */
    CompletionStage<Boolean> isCurrent(TieringPolicy policy, Replica replica) {
        String topic = replica.id().topic();
        return onLane(broker.readTopicSettings(topic)
                .thenCompose(stored -> new TopicStore(broker.registry())
                        .readId(topic)
                        .thenApply(id -> !isCleanupPaused.getAsBoolean()
                                && id.equals(Optional.of(replica.log().topicId()))
                                && stored.filter(now -> now.overrides()
                                                        .equals(policy.settings()
                                                                .overrides())
                                                && new TieringPolicy(now)
                                                        .total()
                                                        .equals(policy.total()))
                                        .isPresent())));
    }
}
