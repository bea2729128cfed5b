package io.rookery.tiering.deletion;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.TopicChanges;
import io.rookery.api.metadata.TopicState;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.RemoteDeletionStore;
import io.rookery.runtime.Stages;
import io.rookery.runtime.Timer;
import io.rookery.tiering.layout.PartitionFolder;
import io.rookery.tiering.policy.TieringSettings;
import io.rookery.tiering.store.ObjectStore;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Empties the folders of deleted topics. Every broker that hears the controller announce a deletion records it in
 * ZooKeeper, so it outlasts restarts and outages of the store. A topic that is merely missing is never touched.
 */
public final class DeletedTopicSweeper {
    private static final Logger LOG = LoggerFactory.getLogger(DeletedTopicSweeper.class);

    private final BrokerContext context;
    private final ObjectStore store;
    private final Executor lane;
    private final RemoteDeletionStore deletions;
    // The lane owns these three.
    private Set<Uuid> foundEmpty = Set.of();
    private boolean busy;
    private boolean hasFailed;
    private volatile Map<String, Uuid> justRemoved = Map.of();
    private volatile Timer timer = Timer.NONE;

    public DeletedTopicSweeper(BrokerContext context, ObjectStore store, Executor lane) {
        this.context = context;
        this.store = store;
        this.lane = lane;
        deletions = new RemoteDeletionStore(context.registry());
    }

    public void start() {
        context.metadata().onTopicChanges(changes -> justRemoved = removed(changes));
        context.metadata().onTopicsDeleted(this::record);
        timer = context.scheduler().every(context.settings().get(TieringSettings.TASK_INTERVAL_MS), lane, this::sweep);
    }

    public void close() {
        timer.cancel();
    }

    private static Map<String, Uuid> removed(TopicChanges changes) {
        return changes.removed()
                .filter(topic -> !topic.id().isZero())
                .collect(Collectors.toMap(TopicState::name, TopicState::id));
    }

    /** Whether the topic was tiered can no longer be read, so each one costs a listing. */
    private void record(Set<String> names) {
        for (String name : new TreeSet<>(names)) {
            Uuid id = justRemoved.get(name);
            if (id != null) {
                deletions.add(new RemoteDeletionStore.Deleted(name, id)).exceptionally(failure -> {
                    LOG.warn(
                            "Could not record that the remote segments of topic {} may go: {}",
                            name,
                            Stages.cause(failure).getMessage());
                    return null;
                });
            }
        }
    }

    private void sweep() {
        if (busy || context.metadata().snapshot().controllerId() != context.brokerId()) {
            return;
        }
        busy = true;
        Set<Uuid> emptyBefore = foundEmpty;
        Set<Uuid> empty = ConcurrentHashMap.newKeySet();
        deletions
                .readAll()
                .thenComposeAsync(
                        all -> {
                            CompletionStage<?> done = completedFuture(null);
                            for (RemoteDeletionStore.Deleted topic : all) {
                                done = done.thenComposeAsync(
                                        before -> sweep(topic, emptyBefore.contains(topic.id()), empty), lane);
                            }
                            return done;
                        },
                        lane)
                .whenCompleteAsync(
                        (done, failure) -> {
                            if (failure != null && !hasFailed) {
                                LOG.warn(
                                        "Cannot delete the remote segments of deleted topics, and will keep trying: {}",
                                        Stages.cause(failure).getMessage());
                            }
                            hasFailed = failure != null;
                            foundEmpty = empty;
                            busy = false;
                        },
                        lane);
    }

    private CompletionStage<Void> sweep(RemoteDeletionStore.Deleted topic, boolean wasEmpty, Set<Uuid> empty) {
        return deletions.outcomeOf(topic).thenCompose(outcome -> switch (outcome) {
            case UNDER_WAY -> completedFuture(null);
            case TAKEN_BACK -> deletions.remove(topic);
            // The record stays for one more round, for an upload that was still on its way.
            case DONE ->
                deleteAll(PartitionFolder.topicPrefix(context.clusterId(), topic.name(), topic.id()), false)
                        .thenCompose(foundAny -> {
                            empty.add(topic.id());
                            return wasEmpty && !foundAny ? deletions.remove(topic) : completedFuture(null);
                        });
        });
    }

    /** Tells whether there was anything. */
    private CompletionStage<Boolean> deleteAll(String prefix, boolean foundAny) {
        return store.list(prefix, "", ObjectStore.MAX_KEYS)
                .thenCompose(keys -> keys.isEmpty()
                        ? completedFuture(foundAny)
                        : store.delete(keys).thenComposeAsync(deleted -> deleteAll(prefix, true), lane));
    }
}
