package io.rookery.broker.metadata;

import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Guard;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.MetadataRequest;
import io.rookery.protocol.message.MetadataResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hides the topics that the sender may not describe, whether they exist or not. The handler is first asked with
 * creation off, so that a topic that vanishes meanwhile is not created without the right.
 */
record MetadataGuard(boolean createsTopics) implements Guard<MetadataRequest, MetadataResponse> {
    @Override
    public CompletionStage<MetadataResponse> check(
            Access access,
            MetadataRequest request,
            Function<MetadataRequest, CompletionStage<MetadataResponse>> handler) {
        List<MetadataRequest.Topic> asked = request.topics();
        if (asked == null || (asked.isEmpty() && access.version() == 0)) {
            return handler.apply(request)
                    .thenApply(response -> finish(
                            access,
                            response,
                            response.topics().stream()
                                    .filter(topic -> access.holds(DESCRIBE, TOPIC, requireNonNull(topic.name())))));
        }
        var topics = AuthorizedItems.of(
                asked.stream().distinct().toList(),
                topic -> topic.name() == null
                        || !topic.topicId().isZero()
                        || access.allows(DESCRIBE, TOPIC, topic.name()));
        var lookUp = request.toBuilder().topics(topics.allowed()).allowAutoTopicCreation(false);
        return handler.apply(lookUp.build()).thenCompose(response -> {
            // In version 0, no topics means all.
            List<MetadataResponse.Topic> found = topics.allowed().isEmpty() ? List.of() : response.topics();
            List<MetadataResponse.Topic> answers = topics.withRefusals(
                    AuthorizedItems.each(found, topic -> hideIfFoundById(access, topic)),
                    topic -> refusal(topic.name(), Uuid.ZERO));
            return (createsTopics && request.allowAutoTopicCreation()
                            ? createMissing(access, request, answers, handler)
                            : completedFuture(answers))
                    .thenApply(all -> finish(access, response, all.stream()));
        });
    }

    private static MetadataResponse.Topic hideIfFoundById(Access access, MetadataResponse.Topic topic) {
        return topic.name() == null || access.allows(DESCRIBE, TOPIC, topic.name())
                ? topic
                : refusal(null, topic.topicId());
    }

    private static CompletionStage<List<MetadataResponse.Topic>> createMissing(
            Access access,
            MetadataRequest request,
            List<MetadataResponse.Topic> answers,
            Function<MetadataRequest, CompletionStage<MetadataResponse>> handler) {
        List<MetadataResponse.Topic> settled = new ArrayList<>();
        List<MetadataRequest.Topic> wanted = new ArrayList<>();
        for (MetadataResponse.Topic topic : answers) {
            if (topic.errorCode() != ErrorCode.UNKNOWN_TOPIC_OR_PARTITION || topic.name() == null) {
                settled.add(topic);
            } else if (access.allowsCreating(topic.name())) {
                wanted.add(new MetadataRequest.Topic(Uuid.ZERO, topic.name()));
            } else {
                settled.add(refusal(topic.name(), Uuid.ZERO));
            }
        }
        return wanted.isEmpty()
                ? completedFuture(settled)
                : handler.apply(request.toBuilder().topics(wanted).build())
                        .thenApply(created -> Stream.concat(settled.stream(), created.topics().stream())
                                .toList());
    }

    private static MetadataResponse.Topic refusal(@Nullable String name, Uuid id) {
        return MetadataResponse.Topic.builder()
                .errorCode(TOPIC_AUTHORIZATION_FAILED)
                .name(name)
                .topicId(id)
                .build();
    }

    private static MetadataResponse finish(
            Access access, MetadataResponse response, Stream<MetadataResponse.Topic> topics) {
        return response.toBuilder()
                .topics(topics.map(topic -> topic.toBuilder()
                                .topicAuthorizedOperations(access.narrow(
                                        topic.topicAuthorizedOperations(), TOPIC, requireNonNullElse(topic.name(), "")))
                                .build())
                        .toList())
                .clusterAuthorizedOperations(access.narrowOnCluster(response.clusterAuthorizedOperations()))
                .build();
    }
}
