package io.rookery.broker.control;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.ALTER;
import static io.rookery.protocol.acl.AclOperation.CREATE;
import static io.rookery.protocol.acl.AclOperation.DELETE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE_CONFIGS;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.Objects.requireNonNull;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.route.Access;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Route;
import io.rookery.controller.Controller;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.protocol.message.CreatePartitionsResponse;
import io.rookery.protocol.message.CreateTopicsRequest;
import io.rookery.protocol.message.CreateTopicsResponse;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import io.rookery.settings.TopicSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;

/** The creation, growth and deletion of topics, which only the controller answers. */
record TopicRoutes(Controller controller, TopicRuleHandlers handlers, MetadataCache metadata) {
    List<Route> all() {
        return List.of(
                Route.of(Api.CREATE_TOPICS, CreateTopicsRequest.class)
                        .guardedBy(TopicRoutes::authorizeCreation)
                        .auditedBy(TopicRoutes::createdTopics)
                        .handledBy(handlers::create),
                Route.of(Api.CREATE_PARTITIONS, CreatePartitionsRequest.class)
                        .guardedBy(TopicRoutes::authorizeGrowth)
                        .auditedBy(TopicRoutes::grownTopics)
                        .handledBy((caller, request) -> controller.createPartitions(request)),
                Route.of(Api.DELETE_TOPICS, DeleteTopicsRequest.class)
                        .guardedBy(this::authorizeDeletion)
                        .auditedBy((request, response) -> deletedTopics(response))
                        .handledBy(handlers::delete));
    }

    private static CompletionStage<CreateTopicsResponse> authorizeCreation(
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

    private static CompletionStage<CreatePartitionsResponse> authorizeGrowth(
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

    /** An id that this broker cannot put a name to is refused here: the controller may know it already. */
    private CompletionStage<DeleteTopicsResponse> authorizeDeletion(
            Access access,
            DeleteTopicsRequest request,
            Function<DeleteTopicsRequest, CompletionStage<DeleteTopicsResponse>> handler) {
        Map<Uuid, String> names = metadata.snapshot().topicNames();
        Function<DeleteTopicsRequest.Topic, Optional<String>> nameOf =
                topic -> Optional.ofNullable(topic.name() != null ? topic.name() : names.get(topic.topicId()));
        var topics = AuthorizedItems.of(
                targetsOf(request),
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

    static List<DeleteTopicsRequest.Topic> targetsOf(DeleteTopicsRequest request) {
        return Stream.concat(
                        request.topics().stream(),
                        request.topicNames().stream().map(name -> new DeleteTopicsRequest.Topic(name, Uuid.ZERO)))
                .toList();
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

    private static Stream<AuditEntry> createdTopics(CreateTopicsRequest request, CreateTopicsResponse response) {
        var asked = AuditEntry.index(request.topics(), CreateTopicsRequest.Topic::name);
        return request.validateOnly()
                ? Stream.empty()
                : response.topics().stream()
                        .flatMap(topic -> Stream.concat(
                                Stream.of(AuditEntry.of(topic.errorCode(), "topic", topic.name())),
                                Stream.ofNullable(asked.get(topic.name()))
                                        .flatMap(wanted -> auditedSettings(wanted, topic.errorCode()))));
    }

    private static Stream<AuditEntry> auditedSettings(CreateTopicsRequest.Topic topic, ErrorCode outcome) {
        return topic.configs().stream()
                .filter(setting -> TopicSettings.isAuditedWithValue(setting.name()))
                .map(setting -> AuditEntry.of(
                        outcome,
                        "topic",
                        topic.name(),
                        "key",
                        setting.name(),
                        "value",
                        String.valueOf(setting.value())));
    }

    private static Stream<AuditEntry> grownTopics(CreatePartitionsRequest request, CreatePartitionsResponse response) {
        var outcomes = AuditEntry.index(response.results(), CreatePartitionsResponse.Topic::name);
        return request.topics().stream()
                .filter(topic -> !request.validateOnly() && outcomes.containsKey(topic.name()))
                .map(topic -> AuditEntry.of(
                        requireNonNull(outcomes.get(topic.name())).errorCode(),
                        "topic",
                        topic.name(),
                        "partitions",
                        topic.count()));
    }

    private static Stream<AuditEntry> deletedTopics(DeleteTopicsResponse response) {
        return response.responses().stream()
                .map(topic -> topic.name() == null
                        ? AuditEntry.of(topic.errorCode(), "topic-id", topic.topicId())
                        : AuditEntry.of(topic.errorCode(), "topic", topic.name()));
    }
}
