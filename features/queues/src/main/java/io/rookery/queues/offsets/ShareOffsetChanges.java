package io.rookery.queues.offsets;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.progress.ProgressKey;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.trace.RangeEvent;
import io.rookery.api.trace.RangeObserver;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.AlterShareGroupOffsetsRequest;
import io.rookery.protocol.message.AlterShareGroupOffsetsResponse;
import io.rookery.protocol.message.DeleteShareGroupOffsetsRequest;
import io.rookery.protocol.message.DeleteShareGroupOffsetsResponse;
import io.rookery.queues.group.ShareGroupCoordinator;
import io.rookery.queues.state.RedriveMarks;
import io.rookery.queues.state.StoredShareState;
import io.rookery.runtime.Stages;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Resets and deletes the offsets of a group without members. After a failure, some partitions may have changed. */
record ShareOffsetChanges(BrokerContext context, ShareGroupCoordinator groups, ProgressStore store) {
    private static final ApiError UNKNOWN =
            new ApiError(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There is no such topic or partition.");

    CompletionStage<AlterShareGroupOffsetsResponse> alter(AlterShareGroupOffsetsRequest request) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        Map<TopicIdPartition, Long> starts = new LinkedHashMap<>();
        List<AlterShareGroupOffsetsResponse.Topic> topics = request.topics().stream()
                .map(topic -> check(topic, cluster, starts))
                .toList();
        // A request with nothing to do creates no group.
        CompletionStage<ApiError> done = starts.isEmpty()
                ? completedFuture(ApiError.NONE)
                : groups.alterState(request.groupId(), () -> restart(request.groupId(), starts));
        return done.thenApply(outcome -> new AlterShareGroupOffsetsResponse(
                0, outcome.code(), outcome.message(), outcome.isFailure() ? List.of() : topics));
    }

    CompletionStage<DeleteShareGroupOffsetsResponse> delete(DeleteShareGroupOffsetsRequest request) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        List<DeleteShareGroupOffsetsResponse.Topic> topics = request.topics().stream()
                .map(asked -> cluster.topic(asked.topicName())
                        .map(topic -> new DeleteShareGroupOffsetsResponse.Topic(
                                topic.name(), topic.id(), ErrorCode.NONE, null))
                        .orElseGet(() -> new DeleteShareGroupOffsetsResponse.Topic(
                                asked.topicName(), Uuid.ZERO, UNKNOWN.code(), UNKNOWN.message())))
                .toList();
        Set<Uuid> ids = topics.stream()
                .map(DeleteShareGroupOffsetsResponse.Topic::topicId)
                .collect(Collectors.toSet());
        return groups.deleteState(
                        request.groupId(),
                        ids,
                        () -> store.readAll(StoredShareState.ownerOf(request.groupId()))
                                .thenCompose(stored -> Stages.all(stored.keySet().stream()
                                        .filter(key -> ids.contains(key.topicId()))
                                        .map(store::delete)
                                        .toList())))
                .thenApply(outcome -> new DeleteShareGroupOffsetsResponse(
                        0, outcome.code(), outcome.message(), outcome.isFailure() ? List.of() : topics));
    }

    /** Adds the starts that are valid, and gives the answer for the case that they get stored. */
    private static AlterShareGroupOffsetsResponse.Topic check(
            AlterShareGroupOffsetsRequest.Topic topic, ClusterSnapshot cluster, Map<TopicIdPartition, Long> starts) {
        Uuid id = cluster.topic(topic.topicName()).map(TopicState::id).orElse(Uuid.ZERO);
        return new AlterShareGroupOffsetsResponse.Topic(
                topic.topicName(),
                id,
                topic.partitions().stream()
                        .map(asked -> {
                            ApiError error = ApiError.NONE;
                            if (cluster.partition(new TopicPartition(topic.topicName(), asked.partitionIndex()))
                                    .isEmpty()) {
                                error = UNKNOWN;
                            } else if (asked.startOffset() < 0) {
                                error = new ApiError(
                                        ErrorCode.INVALID_REQUEST,
                                        "The start offset is %d, but it must be at least 0."
                                                .formatted(asked.startOffset()));
                            } else {
                                starts.put(new TopicIdPartition(id, asked.partitionIndex()), asked.startOffset());
                            }
                            return new AlterShareGroupOffsetsResponse.Partition(
                                    asked.partitionIndex(), error.code(), error.message());
                        })
                        .toList());
    }

    private CompletionStage<?> restart(String groupId, Map<TopicIdPartition, Long> starts) {
        return Stages.all(starts.entrySet().stream()
                        .map(start -> restart(
                                StoredShareState.ownerOf(groupId)
                                        .key(
                                                start.getKey().topicId(),
                                                start.getKey().index()),
                                start.getValue()))
                        .toList())
                // A leader that sees such a start ties it to its log's epochs, so that a later truncation shows.
                .thenCompose(stored -> new ShareLeaderQueries(context).describe(groupId, starts.keySet()));
    }

    /** Which dead letters have been sent back stays known, or the next redrive would send them again. */
    private CompletionStage<Void> restart(ProgressKey key, long offset) {
        return store.read(key)
                .thenCompose(before -> store.replace(
                                key, RedriveMarks.carryOver(before, StoredShareState.resetTo(offset, before)))
                        .thenRun(() -> observeReset(key, before, offset)));
    }

    private void observeReset(ProgressKey key, Map<Long, Bytes> before, long offset) {
        StoredShareState state;
        try {
            state = StoredShareState.read(before);
        } catch (ApiException unreadable) {
            // It was missing or damaged, which a reset mends.
            return;
        }
        RangeObserver observer = context.observers().ofBroker();
        BiConsumer<Long, Long> passed = (from, to) -> {
            if (from < Math.min(to, offset)) {
                observer.queued(
                        RangeEvent.QUEUE_RESET,
                        key.owner().name(),
                        key.topicId(),
                        key.partition(),
                        from,
                        Math.min(to, offset),
                        0,
                        "");
            }
        };
        state.ranges().stream()
                .filter(range -> !range.state().isArchiving())
                .forEach(range -> passed.accept(range.first(), range.last() + 1));
        passed.accept(state.head().endOffset(), offset);
    }
}
