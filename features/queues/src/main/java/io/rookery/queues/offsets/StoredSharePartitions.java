package io.rookery.queues.offsets;

import static java.util.Objects.requireNonNull;

import io.rookery.api.BrokerContext;
import io.rookery.api.progress.ProgressStore;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.Partition;
import io.rookery.queues.group.SharePartitionStates;
import io.rookery.queues.state.StoredShareState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts and removes groups' state in the progress store. Only a partition's leader knows where a group starts there.
 * A group has one request under way to each leader, so a topic of many partitions costs few connections.
 */
public final class StoredSharePartitions implements SharePartitionStates {
    private record GroupAtLeader(String groupId, int leader) {}

    private final ProgressStore store;
    private final ShareLeaderQueries leaders;
    private final Executor workers;
    private final DeadLetterResumer resumer;
    // The starts for the next request. A key is there for as long as requests follow each other.
    private final Map<GroupAtLeader, Map<TopicIdPartition, CompletableFuture<Void>>> waiting = new HashMap<>();

    public StoredSharePartitions(BrokerContext context, ProgressStore store) {
        this.store = store;
        leaders = new ShareLeaderQueries(context);
        workers = context.scheduler().workers();
        resumer = new DeadLetterResumer(context);
    }

    @Override
    public CompletionStage<?> start(String groupId, TopicIdPartition partition, boolean addedLater) {
        if (addedLater) {
            return store.putIfEmpty(
                    StoredShareState.ownerOf(groupId).key(partition.topicId(), partition.index()),
                    StoredShareState.startingAt(0));
        }
        var target = new GroupAtLeader(groupId, leaders.leaderOf(partition));
        boolean isFirst;
        CompletableFuture<Void> started;
        synchronized (waiting) {
            isFirst = !waiting.containsKey(target);
            started = waiting.computeIfAbsent(target, first -> new LinkedHashMap<>())
                    .computeIfAbsent(partition, id -> new CompletableFuture<>());
        }
        if (isFirst) {
            workers.execute(() -> send(target));
        }
        return started;
    }

    @Override
    public CompletionStage<?> delete(String groupId) {
        return store.deleteAll(StoredShareState.ownerOf(groupId));
    }

    @Override
    public Consumer<Set<Uuid>> watch(String groupId) {
        return resumer.watch(groupId);
    }

    private void send(GroupAtLeader target) {
        Map<TopicIdPartition, CompletableFuture<Void>> starts;
        synchronized (waiting) {
            starts = requireNonNull(waiting.remove(target));
            if (starts.isEmpty()) {
                return;
            }
            waiting.put(target, new LinkedHashMap<>());
        }
        leaders.start(target.leader(), target.groupId(), starts.keySet())
                .thenAcceptAsync(
                        answers -> {
                            starts.forEach((id, started) -> complete(started, answers.get(id)));
                            send(target);
                        },
                        workers);
    }

    private static void complete(CompletableFuture<Void> started, @Nullable Partition answer) {
        if (answer == null) {
            started.completeExceptionally(new ApiException(
                    ErrorCode.LEADER_NOT_AVAILABLE,
                    "The partition has no leader that answers. If its leader runs an earlier release, upgrade it."));
        } else if (answer.errorCode() != ErrorCode.NONE) {
            started.completeExceptionally(new ApiException(
                    answer.errorCode(),
                    Objects.requireNonNullElse(
                            answer.errorMessage(), answer.errorCode().name())));
        } else {
            started.complete(null);
        }
    }
}
