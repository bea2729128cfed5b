package io.rookery.controller.topic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DeleteTopicsRequest;
import io.rookery.protocol.message.DeleteTopicsResponse;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers DeleteTopics, once the live brokers have dropped the topics. If all their replicas were alive, the names are
 * free again by then; otherwise the deletion goes on after the answer.
 */
public record DeleteTopicsHandler(
        ControllerContext context, TopicDeletion deletion, ControllerChannelManager channelManager) {
    private static final int FIRST_VERSION_WITH_DISABLED_ERROR = 3;
    private static final ApiError NO_TIME = new ApiError(
            ErrorCode.REQUEST_TIMED_OUT,
            "The topic is being deleted, but the request allowed no time to wait for that.");

    private record Accepted(DeleteTopicsResponse response, int partitionCount) {}

    public static DeleteTopicsResponse refuse(DeleteTopicsRequest request, ApiError error) {
        return new DeleteTopicsResponse(
                0,
                targets(request).stream()
                        .map(target -> result(target.name(), target, error))
                        .toList());
    }

    public CompletionStage<DeleteTopicsResponse> handle(DeleteTopicsRequest request, int version) {
        if (!context.config().deleteTopicEnable()) {
            ErrorCode code = version < FIRST_VERSION_WITH_DISABLED_ERROR
                    ? ErrorCode.INVALID_REQUEST
                    : ErrorCode.TOPIC_DELETION_DISABLED;
            return completedFuture(refuse(
                    request,
                    new ApiError(code, "Topics cannot be deleted. Set delete.topic.enable=true on the brokers.")));
        }
        if (request.topics().stream()
                .anyMatch(target -> target.name() != null && !target.topicId().isZero())) {
            return completedFuture(refuse(
                    request,
                    new ApiError(ErrorCode.INVALID_REQUEST, "Give each topic's name or its id, but not both.")));
        }
        return context.events().submit(() -> begin(request)).thenCompose(accepted -> {
            if (accepted.partitionCount() == 0 || request.timeoutMs() <= 0) {
                return completedFuture(accepted.response());
            }
            // The brokers' replies are events, and the last of them removes the topic's nodes.
            return channelManager
                    .applied(accepted.partitionCount(), request.timeoutMs())
                    .thenCompose(done -> context.events().caughtUp(request.timeoutMs()))
                    .thenApply(done -> accepted.response());
        });
    }

    private CompletionStage<Accepted> begin(DeleteTopicsRequest request) {
        Set<ControlledTopic> toDelete = new LinkedHashSet<>();
        List<DeleteTopicsResponse.Topic> results = new ArrayList<>();
        for (DeleteTopicsRequest.Topic target : targets(request)) {
            String name = target.name();
            Optional<ControlledTopic> found = name == null
                    ? context.cluster().topic(target.topicId())
                    : context.cluster().topic(name);
            if (name == null && target.topicId().isZero()) {
                results.add(result(
                        null, target, new ApiError(ErrorCode.INVALID_REQUEST, "Give the topic's name or its id.")));
            } else if (found.isEmpty()) {
                results.add(result(
                        name,
                        target,
                        name == null
                                ? new ApiError(
                                        ErrorCode.UNKNOWN_TOPIC_ID, "No topic has the id " + target.topicId() + ".")
                                : new ApiError(
                                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                                        "There is no topic '%.300s'.".formatted(name))));
            } else if (found.get().isDeleting()) {
                results.add(result(
                        found.get().name(),
                        target,
                        new ApiError(
                                ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                                "Topic '%s' is already being deleted."
                                        .formatted(found.get().name()))));
            } else {
                toDelete.add(found.get());
                results.add(result(found.get().name(), target, request.timeoutMs() > 0 ? ApiError.NONE : NO_TIME));
            }
        }
        var accepted = new Accepted(
                new DeleteTopicsResponse(0, results),
                toDelete.stream().mapToInt(topic -> topic.partitions().size()).sum());
        return deletion.request(List.copyOf(toDelete)).thenApply(done -> accepted);
    }

    private static List<DeleteTopicsRequest.Topic> targets(DeleteTopicsRequest request) {
        return Stream.concat(
                        request.topics().stream(),
                        request.topicNames().stream().map(name -> new DeleteTopicsRequest.Topic(name, Uuid.ZERO)))
                .toList();
    }

    private static DeleteTopicsResponse.Topic result(
            @Nullable String name, DeleteTopicsRequest.Topic target, ApiError error) {
        return new DeleteTopicsResponse.Topic(name, target.topicId(), error.code(), error.message());
    }
}
