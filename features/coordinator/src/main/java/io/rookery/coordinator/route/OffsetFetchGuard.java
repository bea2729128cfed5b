package io.rookery.coordinator.route;

import static io.rookery.protocol.ErrorCode.GROUP_AUTHORIZATION_FAILED;
import static io.rookery.protocol.ErrorCode.TOPIC_AUTHORIZATION_FAILED;
import static io.rookery.protocol.acl.AclOperation.DESCRIBE;
import static io.rookery.protocol.acl.ResourceType.GROUP;
import static io.rookery.protocol.acl.ResourceType.TOPIC;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.route.Access;
import io.rookery.api.route.AuthorizedItems;
import io.rookery.api.route.Guard;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.OffsetFetchRequest;
import io.rookery.protocol.message.OffsetFetchResponse;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Guards the reading of offsets. A hidden topic is refused if it was named, and otherwise left out. */
record OffsetFetchGuard() implements Guard<OffsetFetchRequest, OffsetFetchResponse> {
    private static final int FIRST_VERSION_WITH_GROUP_ERROR = 2;
    private static final int FIRST_BATCHED_VERSION = 8;

    @Override
    public CompletionStage<OffsetFetchResponse> check(
            Access access,
            OffsetFetchRequest request,
            Function<OffsetFetchRequest, CompletionStage<OffsetFetchResponse>> handler) {
        if (access.version() >= FIRST_BATCHED_VERSION) {
            return checkEach(access, request, handler);
        }
        List<OffsetFetchRequest.Topic> asked = request.topics();
        if (access.allows(DESCRIBE, GROUP, request.groupId())) {
            return handler.apply(request)
                    .thenApply(response -> response.toBuilder()
                            .topics(hide(access, response.topics(), asked != null))
                            .build());
        }
        return completedFuture(OffsetFetchResponse.builder()
                .errorCode(GROUP_AUTHORIZATION_FAILED)
                .topics(
                        asked == null || access.version() >= FIRST_VERSION_WITH_GROUP_ERROR
                                ? List.of()
                                : AuthorizedItems.each(
                                        asked,
                                        topic -> refusal(
                                                topic.name(), topic.partitionIndexes(), GROUP_AUTHORIZATION_FAILED)))
                .build());
    }

    private static CompletionStage<OffsetFetchResponse> checkEach(
            Access access,
            OffsetFetchRequest request,
            Function<OffsetFetchRequest, CompletionStage<OffsetFetchResponse>> handler) {
        var groups = AuthorizedItems.of(request.groups(), group -> access.allows(DESCRIBE, GROUP, group.groupId()));
        Set<String> wholeGroups = groups.allowed().stream()
                .filter(group -> group.topics() == null)
                .map(OffsetFetchRequest.Group::groupId)
                .collect(Collectors.toSet());
        UnaryOperator<OffsetFetchResponse.Group> filter = group -> group.toBuilder()
                .topics(hide(access, group.topics(), !wholeGroups.contains(group.groupId())))
                .build();
        return groups.serve(
                allowed -> handler.apply(request.toBuilder().groups(allowed).build())
                        .thenApply(response -> response.toBuilder()
                                .groups(AuthorizedItems.each(response.groups(), filter))
                                .build()),
                OffsetFetchResponse.DEFAULT,
                response -> response.toBuilder()
                        .groups(groups.withRefusals(
                                response.groups(),
                                group -> new OffsetFetchResponse.Group(
                                        group.groupId(), List.of(), GROUP_AUTHORIZATION_FAILED)))
                        .build());
    }

    private static List<OffsetFetchResponse.Topic> hide(
            Access access, List<OffsetFetchResponse.Topic> answers, boolean named) {
        if (!named) {
            return answers.stream()
                    .filter(topic -> access.holds(DESCRIBE, TOPIC, topic.name()))
                    .toList();
        }
        return AuthorizedItems.each(
                answers,
                topic -> access.allows(DESCRIBE, TOPIC, topic.name())
                        ? topic
                        : refusal(
                                topic.name(),
                                AuthorizedItems.each(topic.partitions(), OffsetFetchResponse.Partition::partitionIndex),
                                TOPIC_AUTHORIZATION_FAILED));
    }

    private static OffsetFetchResponse.Topic refusal(String topic, List<Integer> partitions, ErrorCode error) {
        return new OffsetFetchResponse.Topic(
                topic,
                Uuid.ZERO,
                AuthorizedItems.each(partitions, index -> new OffsetFetchResponse.Partition(index, -1, -1, "", error)));
    }
}
