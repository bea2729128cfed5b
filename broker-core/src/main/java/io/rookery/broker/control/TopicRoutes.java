package io.rookery.broker.control;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.ALTER;
import static io.rookery.protocol.acl.AclOperation.CREATE;
import static io.rookery.protocol.acl.AclOperation.DELETE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static io.rookery.protocol.acl.ResourceType.TOPIC;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.broker.access.Guards;
import io.rookery.api.metadata.MetadataCache;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteRecordsRequest;
import io.rookery.protocol.message.DeleteRecordsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** Guards the creation, growth, trimming and deletion of topics. */
record TopicRoutes(MetadataCache metadata) {
    void addTo(Guards guards) {
        guards.add(Api.CREATE_TOPICS, CreateTopicsRequest.class, TopicRoutes::create);
        guards.add(Api.CREATE_PARTITIONS, CreatePartitionsRequest.class, TopicRoutes::grow);
        guards.add(Api.DELETE_RECORDS, DeleteRecordsRequest.class, TopicRoutes::trim);
        guards.add(Api.DELETE_TOPICS, DeleteTopicsRequest.class, this::delete);
    }

    private static CompletionStage<CreateTopicsResponse> create(
            Access access,
            CreateTopicsRequest request,
            Function<CreateTopicsRequest, CompletionStage<CreateTopicsResponse>> handler) {
        var topics = AuthorizedItems.of(
                request.topics(),
                topic -> access.allowsCreating(topic.name())
                        && (topic.restoredId().isZero() || access.allowsOnCluster(ALTER)));
        var refused = CreateTopicsResponse.Topic.builder()
                .errorCode(TOPIC_AUTHORIZATION_FAILED)
                .errorMessage(access.lacks(CREATE, TOPIC));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build())
                        .thenApply(response -> new CreateTopicsResponse(
                                0, AuthorizedItems.each(response.topics(), topic -> hideSettings(access, topic)))),
                CreateTopicsResponse.DEFAULT,
                response -> new CreateTopicsResponse(
                        0,
                        topics.withRefusals(
                                response.topics(),
                                topic -> refused.name(topic.name()).build())));
    }

    private static CreateTopicsResponse.Topic hideSettings(Access access, CreateTopicsResponse.Topic topic) {
        return access.holds(DESCRIBE_CONFIGS, TOPIC, topic.name())
                ? topic
                : topic.toBuilder()
                        .topicConfigErrorCode(TOPIC_AUTHORIZATION_FAILED)
                        .numPartitions(-1)
                        .replicationFactor((short) -1)
                        .configs(List.of())
                        .build();
    }

    private static CompletionStage<CreatePartitionsResponse> grow(
            Access access,
            CreatePartitionsRequest request,
            Function<CreatePartitionsRequest, CompletionStage<CreatePartitionsResponse>> handler) {
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(ALTER, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                CreatePartitionsResponse.DEFAULT,
                response -> new CreatePartitionsResponse(
                        0,
                        topics.withRefusals(
                                response.results(),
                                topic -> new CreatePartitionsResponse.Topic(
                                        topic.name(), TOPIC_AUTHORIZATION_FAILED, access.lacks(ALTER, TOPIC)))));
    }

    private static CompletionStage<DeleteRecordsResponse> trim(
            Access access,
            DeleteRecordsRequest request,
            Function<DeleteRecordsRequest, CompletionStage<DeleteRecordsResponse>> handler) {
        var topics = AuthorizedItems.of(request.topics(), topic -> access.allows(DELETE, TOPIC, topic.name()));
        return topics.serve(
                allowed -> handler.apply(request.toBuilder().topics(allowed).build()),
                DeleteRecordsResponse.DEFAULT,
                response -> new DeleteRecordsResponse(0, topics.withRefusals(response.topics(), TopicRoutes::refusal)));
    }

    private static DeleteRecordsResponse.Topic refusal(DeleteRecordsRequest.Topic topic) {
        return new DeleteRecordsResponse.Topic(
                topic.name(),
                AuthorizedItems.each(
                        topic.partitions(),
                        asked -> new DeleteRecordsResponse.Partition(
                                asked.partitionIndex(), -1, TOPIC_AUTHORIZATION_FAILED)));
    }

    /** An id that this broker cannot put a name to is refused here: the controller may know it already. */
    private CompletionStage<DeleteTopicsResponse> delete(
            Access access,
            DeleteTopicsRequest request,
            Function<DeleteTopicsRequest, CompletionStage<DeleteTopicsResponse>> handler) {
        Map<Uuid, String> names = metadata.snapshot().topicNames();
        Function<DeleteTopicsRequest.Topic, Optional<String>> nameOf =
                topic -> Optional.ofNullable(topic.name() != null ? topic.name() : names.get(topic.topicId()));
        var topics = AuthorizedItems.of(
                Stream.concat(
                                request.topics().stream(),
                                request.topicNames().stream()
                                        .map(name -> new DeleteTopicsRequest.Topic(name, Uuid.ZERO)))
                        .toList(),
                topic -> nameOf.apply(topic)
                        .filter(name -> access.allows(DELETE, TOPIC, name))
                        .filter(name -> topic.name() != null || access.allows(DESCRIBE, TOPIC, name))
                        .isPresent());
        return topics.serve(
                allowed -> handler.apply(new DeleteTopicsRequest(allowed, List.of(), request.timeoutMs())),
                DeleteTopicsResponse.DEFAULT,
                response -> new DeleteTopicsResponse(
                        0,
                        topics.withRefusals(
                                response.responses(), topic -> refusal(access, topic, nameOf.apply(topic)))));
    }

    private static DeleteTopicsResponse.Topic refusal(
            Access access, DeleteTopicsRequest.Topic topic, Optional<String> name) {
        if (name.isEmpty()) {
            return new DeleteTopicsResponse.Topic(
                    null, topic.topicId(), ErrorCode.UNKNOWN_TOPIC_ID, "No topic has the id " + topic.topicId() + ".");
        }
        return new DeleteTopicsResponse.Topic(
                access.holds(DESCRIBE, TOPIC, name.get()) ? name.get() : topic.name(),
                topic.topicId(),
                TOPIC_AUTHORIZATION_FAILED,
                access.lacks(DELETE, TOPIC));
    }
}
