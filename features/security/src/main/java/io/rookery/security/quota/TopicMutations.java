package io.rookery.security.quota;

import static io.rookery.api.route.AuthorizedItems.each;
import static java.util.Objects.requireNonNullElse;

import io.rookery.api.metadata.ClusterSnapshot;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.protocol.message.Request;
import io.rookery.protocol.message.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A request that creates or deletes partitions, seen topic by topic.
 *
 * @param partitions how many each topic of the request would gain or lose, in its order
 * @param isStrict whether its version can be told to try a topic again
 * @param limited the request with only so many of its first topics
 * @param completed adds the refusals of the topics from an index on to an answer, or to none
 */
record TopicMutations(
        List<Map.Entry<String, Integer>> partitions,
        boolean isStrict,
        IntFunction<Request<?>> limited,
        BiFunction<Optional<Response>, Integer, Response> completed) {
    private static final ErrorCode REFUSED = ErrorCode.THROTTLING_QUOTA_EXCEEDED;
    private static final String REASON =
            "Too many partitions were created or deleted of late. Wait, or raise controller_mutation_rate.";
    private static final int FIRST_STRICT_CREATION = 6;
    private static final int FIRST_STRICT_GROWTH = 3;
    private static final int FIRST_STRICT_DELETION = 5;

    /** Empty for any other request, and for one that only validates. */
    static Optional<TopicMutations> of(
            Request<?> request, int version, ClusterSnapshot cluster, int defaultPartitions) {
        if (request instanceof CreateTopicsRequest creation && !creation.validateOnly()) {
            return Optional.of(ofCreation(creation, version, defaultPartitions));
        }
        if (request instanceof CreatePartitionsRequest growth && !growth.validateOnly()) {
            return Optional.of(ofGrowth(growth, version, cluster));
        }
        return request instanceof DeleteTopicsRequest deletion
                ? Optional.of(ofDeletion(deletion, version, cluster))
                : Optional.empty();
    }

    /** The topics that an answer shows to be changed, or still changing. */
    static Set<String> changedBy(Response response) {
        Map<String, ErrorCode> outcomes = new HashMap<>();
        if (response instanceof CreateTopicsResponse created) {
            created.topics().forEach(topic -> outcomes.put(topic.name(), topic.errorCode()));
        } else if (response instanceof CreatePartitionsResponse grown) {
            grown.results().forEach(topic -> outcomes.put(topic.name(), topic.errorCode()));
        } else if (response instanceof DeleteTopicsResponse deleted) {
            deleted.responses().forEach(topic -> outcomes.put(requireNonNullElse(topic.name(), ""), topic.errorCode()));
        }
        outcomes.values().removeIf(error -> error != ErrorCode.NONE && error != ErrorCode.REQUEST_TIMED_OUT);
        return outcomes.keySet();
    }

    private static TopicMutations ofCreation(CreateTopicsRequest request, int version, int defaultPartitions) {
        var topics = request.topics();
        return new TopicMutations(
                each(
                        topics,
                        topic -> Map.entry(
                                topic.name(),
                                topic.assignments().isEmpty()
                                        ? (topic.numPartitions() < 0 ? defaultPartitions : topic.numPartitions())
                                        : topic.assignments().size())),
                version >= FIRST_STRICT_CREATION,
                count -> request.toBuilder().topics(topics.subList(0, count)).build(),
                (answer, from) -> new CreateTopicsResponse(
                        0,
                        split(topics, from)
                                .withRefusals(
                                        ((CreateTopicsResponse) answer.orElse(CreateTopicsResponse.DEFAULT)).topics(),
                                        topic -> CreateTopicsResponse.Topic.builder()
                                                .name(topic.name())
                                                .errorCode(REFUSED)
                                                .errorMessage(REASON)
                                                .build())));
    }

    private static TopicMutations ofGrowth(CreatePartitionsRequest request, int version, ClusterSnapshot cluster) {
        var topics = request.topics();
        return new TopicMutations(
                each(
                        topics,
                        topic -> Map.entry(topic.name(), Math.max(0, topic.count() - sizeOf(topic.name(), cluster)))),
                version >= FIRST_STRICT_GROWTH,
                count -> request.toBuilder().topics(topics.subList(0, count)).build(),
                (answer, from) -> new CreatePartitionsResponse(
                        0,
                        split(topics, from)
                                .withRefusals(
                                        ((CreatePartitionsResponse) answer.orElse(CreatePartitionsResponse.DEFAULT))
                                                .results(),
                                        topic -> new CreatePartitionsResponse.Topic(topic.name(), REFUSED, REASON))));
    }

    private static TopicMutations ofDeletion(DeleteTopicsRequest request, int version, ClusterSnapshot cluster) {
        var topics = Stream.concat(
                        request.topics().stream(),
                        request.topicNames().stream().map(name -> new DeleteTopicsRequest.Topic(name, Uuid.ZERO)))
                .toList();
        return new TopicMutations(
                topics.stream()
                        .map(topic -> requireNonNullElse(
                                topic.name(), cluster.topicNames().getOrDefault(topic.topicId(), "")))
                        .map(name -> Map.entry(name, sizeOf(name, cluster)))
                        .toList(),
                version >= FIRST_STRICT_DELETION,
                count -> new DeleteTopicsRequest(topics.subList(0, count), List.of(), request.timeoutMs()),
                (answer, from) -> new DeleteTopicsResponse(
                        0,
                        split(topics, from)
                                .withRefusals(
                                        ((DeleteTopicsResponse) answer.orElse(DeleteTopicsResponse.DEFAULT))
                                                .responses(),
                                        topic -> new DeleteTopicsResponse.Topic(
                                                topic.name(), topic.topicId(), REFUSED, REASON))));
    }

    private static <T> AuthorizedItems<T> split(List<T> topics, int count) {
        return new AuthorizedItems<>(topics.subList(0, count), topics.subList(count, topics.size()));
    }

    private static int sizeOf(String topic, ClusterSnapshot cluster) {
        return cluster.topic(topic).map(state -> state.partitions().size()).orElse(0);
    }
}
