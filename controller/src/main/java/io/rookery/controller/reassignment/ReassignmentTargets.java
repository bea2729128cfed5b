package io.rookery.controller.reassignment;

import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Requested reassignments, sorted into those that may start and those that may not.
 *
 * @param accepted the assignment that each partition is to have during its reassignment
 */
record ReassignmentTargets(
        Map<ControlledPartition, ReplicaAssignment> accepted, Map<TopicPartition, ApiError> refused) {
    /**
     * @param requests an empty value cancels the partition's reassignment
     * @param mayReceive whether a broker can be given a replica that it did not have before the reassignment
     */
    static ReassignmentTargets validate(
            Map<TopicPartition, Optional<List<Integer>>> requests, ClusterState cluster, IntPredicate mayReceive) {
        var targets = new ReassignmentTargets(new LinkedHashMap<>(), new LinkedHashMap<>());
        requests.forEach((id, requested) -> {
            Optional<ControlledPartition> known = cluster.partition(id);
            try {
                ReplicaAssignment reassignment = requested.isPresent()
                        ? reassignment(id, known, requested.get(), mayReceive)
                        : cancellation(id, known);

                targets.accepted.put(
                        known.orElseThrow(), RetainedCopies.addTo(reassignment, known.orElseThrow(), cluster));
            } catch (ApiException refusal) {
                targets.refused.put(id, refusal.error());
            }
        });
        targets.requireRoom(cluster);
        return targets;
    }

    /** For reassignments that the controller has planned itself, which can fail only for want of room in ZooKeeper. */
    static ReassignmentTargets ofPlanned(Map<ControlledPartition, ReplicaAssignment> planned, ClusterState cluster) {
        var targets = new ReassignmentTargets(new LinkedHashMap<>(planned), new LinkedHashMap<>());
        targets.requireRoom(cluster);
        return targets;
    }

    // The checks are in Kafka's order, which decides the code when several fail.
    private static ReplicaAssignment reassignment(
            TopicPartition id, Optional<ControlledPartition> known, List<Integer> target, IntPredicate mayReceive) {
        if (!ReplicaAssignment.isWellFormed(target)) {
            throw invalid(
                    id, "%.200s is no list of replicas. Give one or more different broker ids.".formatted(target));
        }
        ReplicaAssignment reassignment = known.map(ControlledPartition::assignment)
                .orElse(ReplicaAssignment.of(List.of()))
                .reassigningTo(target);
        List<Integer> absent = reassignment.adding().stream()
                .filter(broker -> !mayReceive.test(broker))
                .toList();
        if (!absent.isEmpty()) {
            throw invalid(id, "the brokers %.200s are not running. Start them, or choose others.".formatted(absent));
        }
        requireKept(id, known);
        return reassignment;
    }

    private static ReplicaAssignment cancellation(TopicPartition id, Optional<ControlledPartition> known) {
        ReplicaAssignment current = known.map(ControlledPartition::assignment)
                .filter(ReplicaAssignment::isReassigning)
                .orElseThrow(() -> new ApiException(
                        ErrorCode.NO_REASSIGNMENT_IN_PROGRESS,
                        "Partition %.300s is not being reassigned, so there is nothing to cancel.".formatted(id)));
        requireKept(id, known);
        return current.reassigningTo(current.origin());
    }

    private static void requireKept(TopicPartition id, Optional<ControlledPartition> known) {
        if (known.orElseThrow(() -> ClusterState.unknown(id)).isDeleting()) {
            throw new ApiException(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                    "Cannot reassign %s: its topic is being deleted.".formatted(id));
        }
    }

    private void requireRoom(ClusterState cluster) {
        accepted.keySet().stream()
                .map(ControlledPartition::topicId)
                .distinct()
                .toList()
                .forEach(id -> requireRoom(cluster.topic(id).orElseThrow()));
    }

    private void requireRoom(ControlledTopic topic) {
        TopicLayout layout = topic.layout(partition -> accepted.getOrDefault(partition, partition.assignment()));
        if (layout.fits()) {
            return;
        }
        var error = new ApiError(
                ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                "With these reassignments, the assignment of topic '%s' would not fit in ZooKeeper. Reassign fewer of its partitions at a time."
                        .formatted(topic.name()));
        for (ControlledPartition partition : topic.partitions()) {
            if (accepted.remove(partition) != null) {
                refused.put(partition.id(), error);
            }
        }
    }

    private static ApiException invalid(TopicPartition id, String reason) {
        return new ApiException(
                ErrorCode.INVALID_REPLICA_ASSIGNMENT, "Cannot reassign %.300s: %s".formatted(id, reason));
    }
}
