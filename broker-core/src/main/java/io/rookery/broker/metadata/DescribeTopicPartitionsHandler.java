package io.rookery.broker.metadata;

import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.metadata.InternalTopics;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.Node;
import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.api.metadata.TopicState;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.AuthorizedOperations;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Handler;
import io.rookery.api.route.Route;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.DescribeTopicPartitionsRequest;
import io.rookery.protocol.message.DescribeTopicPartitionsResponse;
import io.rookery.protocol.message.DescribeTopicPartitionsResponse.Cursor;
import io.rookery.protocol.message.DescribeTopicPartitionsResponse.Partition;
import io.rookery.protocol.message.DescribeTopicPartitionsResponse.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes topics in pages, in the order of their names, with the replicas that are eligible to lead. */
record DescribeTopicPartitionsHandler(MetadataCache cache, int maxPageSize)
        implements Handler<DescribeTopicPartitionsRequest, DescribeTopicPartitionsResponse> {
    Route route() {
        return Route.of(Api.DESCRIBE_TOPIC_PARTITIONS, DescribeTopicPartitionsRequest.class)
                .guardedBy(this::authorize)
                .notAudited()
                .handledBy(this);
    }

    @Override
    public CompletionStage<DescribeTopicPartitionsResponse> handle(
            Caller caller, DescribeTopicPartitionsRequest request) {
        ClusterSnapshot cluster = cache.snapshot();
        var from = requireNonNullElse(request.cursor(), DescribeTopicPartitionsRequest.Cursor.DEFAULT);
        List<String> names = namesIn(request, cluster)
                .filter(name -> name.compareTo(from.topicName()) >= 0)
                .distinct()
                .sorted()
                .toList();
        int room = Math.max(1, Math.min(request.responsePartitionLimit(), maxPageSize));
        List<Topic> page = new ArrayList<>();
        for (String name : names) {
            int first = name.equals(from.topicName()) ? from.partitionIndex() : 0;
            TopicState topic = cluster.topics().get(name);
            if (room == 0) {
                return answer(page, new Cursor(name, first));
            }
            if (topic == null || first < 0) {
                page.add(refusal(name, first < 0 ? ErrorCode.INVALID_REQUEST : whyMissing(name, cluster)));
                continue;
            }
            List<Partition> partitions = topic.partitions().tailMap(first).entrySet().stream()
                    .limit(room + 1L)
                    .map(entry -> describe(cluster, caller.listener(), entry.getKey(), entry.getValue()))
                    .toList();
            page.add(new Topic(
                    ErrorCode.NONE,
                    name,
                    topic.id(),
                    InternalTopics.contains(name),
                    partitions.subList(0, Math.min(room, partitions.size())),
                    AuthorizedOperations.onTopic(true)));
            if (partitions.size() > room) {
                return answer(page, new Cursor(name, partitions.get(room).partitionIndex()));
            }
            room -= partitions.size();
        }
        return answer(page, null);
    }

    /** Hidden topics are left out before the page is cut, or the cursor could name one. */
    private CompletionStage<DescribeTopicPartitionsResponse> authorize(
            Access access,
            DescribeTopicPartitionsRequest request,
            Function<DescribeTopicPartitionsRequest, CompletionStage<DescribeTopicPartitionsResponse>> handler) {
        boolean named = !request.topics().isEmpty();
        var topics = AuthorizedItems.of(
                namesIn(request, cache.snapshot())
                        .filter(name -> named || access.holds(DESCRIBE, TOPIC, name))
                        .distinct()
                        .toList(),
                name -> access.allows(DESCRIBE, TOPIC, name));
        var allowed = request.toBuilder()
                .topics(AuthorizedItems.each(topics.allowed(), DescribeTopicPartitionsRequest.Topic::new));
        CompletionStage<DescribeTopicPartitionsResponse> page =
                topics.allowed().isEmpty() ? answer(List.of(), null) : handler.apply(allowed.build());
        return page.thenApply(response -> response.toBuilder()
                .topics(topics.withRefusals(
                        AuthorizedItems.each(response.topics(), topic -> narrow(access, topic)),
                        name -> refusal(name, ErrorCode.TOPIC_AUTHORIZATION_FAILED)))
                .build());
    }

    private static Topic narrow(Access access, Topic topic) {
        return topic.toBuilder()
                .topicAuthorizedOperations(
                        access.narrow(topic.topicAuthorizedOperations(), TOPIC, requireNonNull(topic.name())))
                .build();
    }

    private static Stream<String> namesIn(DescribeTopicPartitionsRequest request, ClusterSnapshot cluster) {
        return request.topics().isEmpty()
                ? cluster.topics().keySet().stream()
                : request.topics().stream().map(DescribeTopicPartitionsRequest.Topic::name);
    }

    private static ErrorCode whyMissing(String name, ClusterSnapshot cluster) {
        try {
            TopicNames.validate(name);
        } catch (ApiException impossibleName) {
            return impossibleName.code();
        }
        // A broker that the controller has not reached yet cannot say that a topic is gone.
        return cluster.brokers().isEmpty() ? ErrorCode.LEADER_NOT_AVAILABLE : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
    }

    private static Partition describe(ClusterSnapshot cluster, String listener, int index, PartitionMetadata state) {
        int leader = cluster.node(state.term().leader(), listener).map(Node::id).orElse(LeaderAndEpoch.NO_LEADER);
        return new Partition(
                ErrorCode.NONE,
                index,
                leader,
                state.term().epoch(),
                state.replicas(),
                state.isr(),
                state.eligibleReplicas(),
                state.lastEligibleReplicas(),
                state.offlineReplicas());
    }

    private static Topic refusal(String name, ErrorCode error) {
        return Topic.builder().errorCode(error).name(name).build();
    }

    private static CompletionStage<DescribeTopicPartitionsResponse> answer(List<Topic> page, @Nullable Cursor next) {
        return completedFuture(new DescribeTopicPartitionsResponse(0, page, next));
    }
}
