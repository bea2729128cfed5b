package io.rookery.controller.leader;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.PartitionPhase;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ElectLeadersRequest;
import io.rookery.protocol.message.ElectLeadersResponse;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Answers ElectLeaders, once the brokers know of the new leaders. */
public record ElectLeadersHandler(
        ControllerContext context, PartitionLeaders leaders, ControllerChannelManager channelManager) {
    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;
    private static final ApiError NOT_NEEDED =
            new ApiError(ErrorCode.ELECTION_NOT_NEEDED, "The partition already has such a leader.");

    private static final ApiError NO_TIME = new ApiError(
            ErrorCode.REQUEST_TIMED_OUT, "The leader was elected, but the request allowed no time to wait for it.");

    private record Outcome(TopicPartition id, ApiError error) {}

    /** As in Kafka, each partition carries the error: version 0 has no other place for it. */
    public static ElectLeadersResponse refuse(
            ElectLeadersRequest request, Supplier<List<TopicPartition>> all, ApiError error) {
        return answer(named(request).orElseGet(all).stream()
                .map(id -> new Outcome(id, error))
                .toList());
    }

    public CompletionStage<ElectLeadersResponse> handle(ElectLeadersRequest request) {
        if (request.electionType() != PREFERRED && request.electionType() != UNCLEAN) {
            var error = new ApiError(
                    ErrorCode.INVALID_REQUEST,
                    "There is no election of type %d. Ask for 0 (preferred) or 1 (unclean)."
                            .formatted(request.electionType()));
            return completedFuture(refuse(request, List::of, error).toBuilder()
                    .errorCode(error.code())
                    .build());
        }
        return context.events()
                .submit(() -> elect(request))
                .thenCompose(outcomes -> channelManager
                        .applied(outcomes.size(), request.timeoutMs())
                        .thenApply(done -> answer(outcomes)));
    }

    private CompletionStage<List<Outcome>> elect(ElectLeadersRequest request) {
        boolean preferred = request.electionType() == PREFERRED;
        Predicate<ControlledPartition> hasWantedLeader = preferred
                ? ControlledPartition::isLedByPreferred
                : partition -> partition.phase() == PartitionPhase.ONLINE;
        Predicate<ControlledPartition> needsElection =
                partition -> !partition.isDeleting() && !hasWantedLeader.test(partition);
        // As in Kafka, "all" means the partitions that clients can see, less those that need no election.
        List<TopicPartition> asked = named(request)
                .orElseGet(() -> context.cluster().partitions().stream()
                        .filter(partition -> partition.state().isPresent() && needsElection.test(partition))
                        .map(ControlledPartition::id)
                        .toList());
        List<ControlledPartition> electing = asked.stream()
                .flatMap(id -> context.cluster().partition(id).stream())
                .filter(needsElection)
                .toList();
        ApiError success = request.timeoutMs() > 0 ? ApiError.NONE : NO_TIME;
        Set<ControlledPartition> attempted = Set.copyOf(electing);
        Function<ControlledPartition, ApiError> verdict = partition -> {
            if (partition.isDeleting()) {
                return new ApiError(
                        ErrorCode.INVALID_TOPIC_EXCEPTION, "The topic is being deleted, so it needs no leaders.");
            }
            if (!attempted.contains(partition)) {
                return NOT_NEEDED;
            }
            return hasWantedLeader.test(partition) ? success : whyNot(partition, preferred);
        };
        return (preferred ? leaders.electPreferred(electing) : leaders.electUncleanly(electing))
                .thenApplyAsync(
                        done -> asked.stream()
                                .map(id -> new Outcome(
                                        id,
                                        context.cluster()
                                                .partition(id)
                                                .map(verdict)
                                                .orElseGet(() ->
                                                        ClusterState.unknown(id).error())))
                                .toList(),
                        context.events());
    }

    private static ApiError whyNot(ControlledPartition partition, boolean preferred) {
        return preferred
                ? new ApiError(
                        ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE,
                        "The first of the replicas %s of %s is not in sync, or is impaired. Try again when its broker is up and well, and has caught up."
                                .formatted(partition.replicas(), partition))
                : new ApiError(
                        ErrorCode.ELIGIBLE_LEADERS_NOT_AVAILABLE,
                        "No replica of %s is alive. Start one of the brokers %s."
                                .formatted(partition, partition.replicas()));
    }

    /** Empty for a request that is about all partitions. */
    private static Optional<List<TopicPartition>> named(ElectLeadersRequest request) {
        return Optional.ofNullable(request.topicPartitions())
                .map(topics -> topics.stream()
                        .flatMap(topic ->
                                topic.partitions().stream().map(index -> new TopicPartition(topic.topic(), index)))
                        .distinct()
                        .toList());
    }

    private static ElectLeadersResponse answer(List<Outcome> outcomes) {
        return new ElectLeadersResponse(
                0,
                ErrorCode.NONE,
                Grouping.byTopic(
                        outcomes,
                        outcome -> outcome.id().topic(),
                        (topic, ofTopic) -> new ElectLeadersResponse.Topic(
                                topic,
                                ofTopic.stream()
                                        .map(outcome -> new ElectLeadersResponse.Partition(
                                                outcome.id().partition(),
                                                outcome.error().code(),
                                                outcome.error().message()))
                                        .toList())));
    }
}
