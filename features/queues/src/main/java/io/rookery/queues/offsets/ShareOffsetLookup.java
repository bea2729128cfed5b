package io.rookery.queues.offsets;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.BrokerContext;
import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.progress.ProgressStore;
import io.rookery.api.route.ApiErrors;
import io.rookery.coordinator.format.TopicIdPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeShareGroupOffsetsRequest;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse.Group;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse.Partition;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse.Topic;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.queues.group.ShareGroupCoordinator;
import io.rookery.queues.state.StoredShareState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Answers DescribeShareGroupOffsets for one group. The store says where the group has state, and the leaders how far it
 * is. A partition whose leader does not answer has its stored start offset, and no lag.
 */
record ShareOffsetLookup(BrokerContext context, ShareGroupCoordinator groups, ProgressStore store) {
    private static final long UNKNOWN = -1;

    CompletionStage<Group> describe(DescribeShareGroupOffsetsRequest.Group asked) {
        return groups.describe(asked.groupId())
                .thenCompose(group -> switch (group.errorCode()) {
                    case NONE -> stateOf(asked.groupId()).thenCompose(stored -> describe(asked, stored));
                    // As in Kafka, it has no offsets. The store is not asked, as that would create its topic.
                    case GROUP_ID_NOT_FOUND -> describe(asked, Map.of());
                    default ->
                        completedFuture(
                                refused(asked.groupId(), new ApiError(group.errorCode(), group.errorMessage())));
                })
                .exceptionally(failure -> refused(asked.groupId(), ApiErrors.of(failure)));
    }

    static Group refused(String groupId, ApiError error) {
        return new Group(groupId, List.of(), error.code(), error.message());
    }

    static Partition withoutOffset(int index, ApiError error) {
        return new Partition(index, UNKNOWN, LeaderAndEpoch.NO_EPOCH, UNKNOWN, error.code(), error.message());
    }

    private CompletionStage<Map<TopicIdPartition, Map<Long, Bytes>>> stateOf(String groupId) {
        return store.readAll(StoredShareState.ownerOf(groupId)).thenApply(keys -> {
            Map<TopicIdPartition, Map<Long, Bytes>> stored = new HashMap<>();
            keys.forEach((key, entries) -> stored.put(new TopicIdPartition(key.topicId(), key.partition()), entries));
            return stored;
        });
    }

    private CompletionStage<Group> describe(
            DescribeShareGroupOffsetsRequest.Group asked, Map<TopicIdPartition, Map<Long, Bytes>> stored) {
        ClusterSnapshot cluster = context.metadata().snapshot();
        List<DescribeShareGroupOffsetsRequest.Topic> topics =
                Objects.requireNonNullElseGet(asked.topics(), () -> allAmong(stored, cluster));
        List<TopicIdPartition> started = topics.stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(index -> new TopicIdPartition(idOf(topic, cluster), index)))
                .filter(stored::containsKey)
                .distinct()
                .toList();
        return new ShareLeaderQueries(context)
                .describe(asked.groupId(), started)
                .thenApplyAsync(
                        answers -> {
                            Map<TopicIdPartition, Partition> known = new HashMap<>();
                            started.forEach(id -> known.put(
                                    id, partition(id.index(), stored.getOrDefault(id, Map.of()), answers.get(id))));
                            return new Group(
                                    asked.groupId(),
                                    topics.stream()
                                            .map(topic -> topic(topic, idOf(topic, cluster), known))
                                            .toList(),
                                    ErrorCode.NONE,
                                    null);
                        },
                        context.scheduler().workers());
    }

    private static Topic topic(
            DescribeShareGroupOffsetsRequest.Topic asked, Uuid id, Map<TopicIdPartition, Partition> known) {
        return new Topic(
                asked.topicName(),
                id,
                asked.partitions().stream()
                        .map(index -> known.getOrDefault(
                                new TopicIdPartition(id, index), withoutOffset(index, ApiError.NONE)))
                        .toList());
    }

    private Partition partition(
            int index, Map<Long, Bytes> entries, DescribeSharePartitionsResponse.@Nullable Partition ofLeader) {
        if (ofLeader != null && ofLeader.errorCode() == ErrorCode.NONE) {
            return new Partition(
                    index, ofLeader.startOffset(), ofLeader.leaderEpoch(), ofLeader.lag(), ErrorCode.NONE, null);
        }
        try {
            long start = StoredShareState.read(entries)
                    .summary(0, 0, context.environment().clock().wallMillis())
                    .startOffset();
            return new Partition(index, start, LeaderAndEpoch.NO_EPOCH, UNKNOWN, ErrorCode.NONE, null);
        } catch (ApiException unreadable) {
            return withoutOffset(index, unreadable.error());
        }
    }

    private static List<DescribeShareGroupOffsetsRequest.Topic> allAmong(
            Map<TopicIdPartition, ?> stored, ClusterSnapshot cluster) {
        Map<String, List<Integer>> indexes = new TreeMap<>();
        for (TopicIdPartition id : stored.keySet()) {
            String name = cluster.topicNames().get(id.topicId());
            if (name != null) {
                indexes.computeIfAbsent(name, first -> new ArrayList<>()).add(id.index());
            }
        }
        return indexes.entrySet().stream()
                .map(topic -> new DescribeShareGroupOffsetsRequest.Topic(
                        topic.getKey(), topic.getValue().stream().sorted().toList()))
                .toList();
    }

    private static Uuid idOf(DescribeShareGroupOffsetsRequest.Topic topic, ClusterSnapshot cluster) {
        return cluster.topic(topic.topicName()).map(TopicState::id).orElse(Uuid.ZERO);
    }
}
