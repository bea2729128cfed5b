package io.rookery.controller.reassignment;

import io.rookery.controller.context.ControllerContext;
import io.rookery.controller.delivery.ControllerChannelManager;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import io.rookery.protocol.message.AlterPartitionReassignmentsResponse;
import io.rookery.registry.topics.ReassignmentOwner;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;

/** Answers AlterPartitionReassignments, once the reassignments are stored and the brokers know of them. */
public record AlterReassignmentsHandler(
        ControllerContext context,
        Reassignments reassignments,
        ReassignmentZnode znode,
        ControllerChannelManager channelManager) {
    public static AlterPartitionReassignmentsResponse refuse(ApiError error) {
        return new AlterPartitionReassignmentsResponse(0, true, error.code(), error.message(), List.of());
    }

    public CompletionStage<AlterPartitionReassignmentsResponse> handle(AlterPartitionReassignmentsRequest request) {
        // As in Kafka, the last mention of a partition counts.
        Map<TopicPartition, Optional<List<Integer>>> requests = new LinkedHashMap<>();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(requested -> requests.put(
                                new TopicPartition(topic.name(), requested.partitionIndex()),
                                Optional.ofNullable(requested.replicas()))));
        return context.events()
                .submit(() -> start(requests, request))
                .thenCompose(targets -> channelManager
                        .applied(targets.accepted().size(), request.timeoutMs())
                        .thenApply(done -> answer(request, requests.keySet(), targets.refused())));
    }

    private CompletionStage<ReassignmentTargets> start(
            Map<TopicPartition, Optional<List<Integer>>> requests, AlterPartitionReassignmentsRequest request) {
        Map<TopicPartition, ApiError> resized = request.allowReplicationFactorChange() ? Map.of() : resized(requests);
        Map<TopicPartition, Optional<List<Integer>>> allowed = new LinkedHashMap<>(requests);
        allowed.keySet().removeAll(resized.keySet());
        ReassignmentTargets targets = reassignments.check(
                allowed,
                (partition, step) ->
                        step.throttledTo(throttleOf(partition.assignment(), request.throttleBytesPerSecond())));
        targets.refused().putAll(resized);
        return znode.withdraw(targets.accepted().keySet().stream()
                        .map(ControlledPartition::id)
                        .collect(Collectors.toSet()))
                .thenComposeAsync(done -> reassignments.start(targets.accepted()), context.events())
                .thenApply(done -> targets);
    }

    /** A running reassignment counts with the replicas that it will end with. */
    private Map<TopicPartition, ApiError> resized(Map<TopicPartition, Optional<List<Integer>>> requests) {
        Map<TopicPartition, ApiError> refused = new LinkedHashMap<>();
        requests.forEach((id, target) -> context.cluster().partition(id).ifPresent(partition -> {
            int now = partition.assignment().target().size();
            int then = target.map(List::size).orElse(now);
            if (then != now) {
                refused.put(
                        id,
                        new ApiError(
                                ErrorCode.INVALID_REPLICATION_FACTOR,
                                "Cannot reassign %s: it would go from %d replicas to %d. Name %d brokers, or allow the replication factor to change."
                                        .formatted(id, now, then, now)));
            }
        }));
        return refused;
    }

    /** A new target without a rate keeps the throttle that a user has asked for, as Kafka's throttle settings would. */
    private static long throttleOf(ReplicaAssignment current, long requested) {
        if (requested > 0) {
            return requested;
        }
        return current.owner() == ReassignmentOwner.REQUEST ? current.throttle() : ReplicaAssignment.NO_THROTTLE;
    }

    private static AlterPartitionReassignmentsResponse answer(
            AlterPartitionReassignmentsRequest request,
            Set<TopicPartition> asked,
            Map<TopicPartition, ApiError> refused) {
        return new AlterPartitionReassignmentsResponse(
                0,
                request.allowReplicationFactorChange(),
                ErrorCode.NONE,
                "",
                Grouping.byTopic(
                        asked,
                        TopicPartition::topic,
                        (topic, ids) -> new AlterPartitionReassignmentsResponse.Topic(
                                topic,
                                ids.stream()
                                        .map(id -> {
                                            ApiError error = refused.getOrDefault(id, ApiError.NONE);
                                            return new AlterPartitionReassignmentsResponse.Partition(
                                                    id.partition(), error.code(), error.message());
                                        })
                                        .toList())));
    }
}
