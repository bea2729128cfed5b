package io.rookery.coordinator.route;

import static io.rookery.api.route.AuthorizedItems.each;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetCommitRequest;
import io.rookery.protocol.message.OffsetCommitResponse;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import io.rookery.protocol.message.TxnOffsetCommitRequest;
import io.rookery.protocol.message.TxnOffsetCommitResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Resolves the topic ids of the offset APIs. An unknown id is refused by itself, and the rest is served. */
record OffsetTopicIds(MetadataCache metadata) {
    private static final int FIRST_COMMIT_BY_ID = 10;
    private static final int FIRST_FETCH_BY_ID = 10;
    private static final int FIRST_TXN_COMMIT_BY_ID = 6;

    CompletionStage<OffsetCommitResponse> commit(
            int version,
            OffsetCommitRequest request,
            Function<OffsetCommitRequest, CompletionStage<OffsetCommitResponse>> byName) {
        if (version < FIRST_COMMIT_BY_ID) {
            return byName.apply(request);
        }
        ClusterSnapshot cluster = metadata.snapshot();
        var topics = AuthorizedItems.of(request.topics(), topic -> knows(cluster, topic.topicId()));
        var named = request.toBuilder()
                .topics(each(
                        topics.allowed(),
                        topic -> topic.toBuilder()
                                .name(nameOf(cluster, topic.topicId()))
                                .build()));
        return byName.apply(named.build())
                .thenApply(response -> new OffsetCommitResponse(
                        0,
                        topics.withRefusals(
                                each(
                                        response.topics(),
                                        topic -> topic.toBuilder()
                                                .topicId(idOf(cluster, topic.name()))
                                                .build()),
                                topic -> new OffsetCommitResponse.Topic(
                                        "",
                                        topic.topicId(),
                                        each(
                                                topic.partitions(),
                                                asked -> new OffsetCommitResponse.Partition(
                                                        asked.partitionIndex(), ErrorCode.UNKNOWN_TOPIC_ID))))));
    }

    CompletionStage<TxnOffsetCommitResponse> commitInTransaction(
            int version,
            TxnOffsetCommitRequest request,
            Function<TxnOffsetCommitRequest, CompletionStage<TxnOffsetCommitResponse>> byName) {
        if (version < FIRST_TXN_COMMIT_BY_ID) {
            return byName.apply(request);
        }
        ClusterSnapshot cluster = metadata.snapshot();
        var topics = AuthorizedItems.of(request.topics(), topic -> knows(cluster, topic.topicId()));
        var named = request.toBuilder()
                .topics(each(
                        topics.allowed(),
                        topic -> topic.toBuilder()
                                .name(nameOf(cluster, topic.topicId()))
                                .build()));
        return byName.apply(named.build())
                .thenApply(response -> new TxnOffsetCommitResponse(
                        0,
                        topics.withRefusals(
                                each(
                                        response.topics(),
                                        topic -> topic.toBuilder()
                                                .topicId(idOf(cluster, topic.name()))
                                                .build()),
                                topic -> new TxnOffsetCommitResponse.Topic(
                                        "",
                                        topic.topicId(),
                                        each(
                                                topic.partitions(),
                                                asked -> new TxnOffsetCommitResponse.Partition(
                                                        asked.partitionIndex(), ErrorCode.UNKNOWN_TOPIC_ID))))));
    }

    CompletionStage<OffsetFetchResponse> fetch(
            int version,
            OffsetFetchRequest request,
            Function<OffsetFetchRequest, CompletionStage<OffsetFetchResponse>> byName) {
        if (version < FIRST_FETCH_BY_ID) {
            return byName.apply(request);
        }
        ClusterSnapshot cluster = metadata.snapshot();
        Map<String, List<OffsetFetchRequest.Topic>> unknown = new HashMap<>();
        List<OffsetFetchRequest.Group> named = new ArrayList<>();
        for (OffsetFetchRequest.Group group : request.groups()) {
            List<OffsetFetchRequest.Topic> asked = group.topics();
            if (asked == null) {
                named.add(group);
                continue;
            }
            var topics = AuthorizedItems.of(asked, topic -> knows(cluster, topic.topicId()));
            unknown.computeIfAbsent(group.groupId(), id -> new ArrayList<>()).addAll(topics.denied());
            named.add(group.toBuilder()
                    .topics(each(
                            topics.allowed(),
                            topic -> topic.toBuilder()
                                    .name(nameOf(cluster, topic.topicId()))
                                    .build()))
                    .build());
        }
        return byName.apply(request.toBuilder().groups(named).build())
                .thenApply(response -> response.toBuilder()
                        .groups(each(
                                response.groups(),
                                group -> withIds(
                                        cluster,
                                        group,
                                        requireNonNullElse(unknown.remove(group.groupId()), List.of()))))
                        .build());
    }

    /** The offsets of a topic that is gone have no id to be listed under. */
    private static OffsetFetchResponse.Group withIds(
            ClusterSnapshot cluster, OffsetFetchResponse.Group group, List<OffsetFetchRequest.Topic> unknown) {
        if (group.errorCode() != ErrorCode.NONE) {
            return group;
        }
        Stream<OffsetFetchResponse.Topic> found = group.topics().stream()
                .map(topic ->
                        topic.toBuilder().topicId(idOf(cluster, topic.name())).build())
                .filter(topic -> !topic.topicId().isZero());
        Stream<OffsetFetchResponse.Topic> refused = unknown.stream()
                .map(topic -> new OffsetFetchResponse.Topic(
                        "",
                        topic.topicId(),
                        each(
                                topic.partitionIndexes(),
                                index -> new OffsetFetchResponse.Partition(
                                        index, -1, -1, "", ErrorCode.UNKNOWN_TOPIC_ID))));
        return group.toBuilder().topics(Stream.concat(found, refused).toList()).build();
    }

    private static boolean knows(ClusterSnapshot cluster, Uuid id) {
        return cluster.topicNames().containsKey(id);
    }

    private static String nameOf(ClusterSnapshot cluster, Uuid id) {
        return requireNonNull(cluster.topicNames().get(id));
    }

    private static Uuid idOf(ClusterSnapshot cluster, String name) {
        return cluster.topic(name).map(TopicState::id).orElse(Uuid.ZERO);
    }
}
