package io.rookery.controller.reassignment;

import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.controller.state.Partition;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;

/**
 * The verdict on some wishes for new replicas.
 *
 * @param accepted the assignment that each partition is to have while it moves
 */
record ReassignmentTargets(Map<Partition, ReplicaAssignment> accepted, Map<TopicPartition, ApiError> refused) {
    /**
     * @param wishes an empty value cancels the partition's move
     * @param mayReceive whether a broker can be given a replica that it did not have before the move
     */
    static ReassignmentTargets judge(
            Map<TopicPartition, Optional<List<Integer>>> wishes, ClusterState cluster, IntPredicate mayReceive) {
        var targets = new ReassignmentTargets(new LinkedHashMap<>(), new LinkedHashMap<>());
        wishes.forEach((id, wish) -> {
            Optional<Partition> known = cluster.partition(id);
            try {
                ReplicaAssignment move =
                        wish.isPresent() ? move(id, known, wish.get(), mayReceive) : cancellation(id, known);
                requireSurvivor(known.orElseThrow(), move);
                targets.accepted.put(known.orElseThrow(), move);
            } catch (ApiException refusal) {
                targets.refused.put(id, refusal.error());
            }
        });
        targets.requireRoom(cluster);
        return targets;
    }

    /** For moves that the controller has planned itself, which can fail only for want of room in ZooKeeper. */
    static ReassignmentTargets ofMoves(Map<Partition, ReplicaAssignment> moves, ClusterState cluster) {
        var targets = new ReassignmentTargets(new LinkedHashMap<>(moves), new LinkedHashMap<>());
        targets.requireRoom(cluster);
        return targets;
    }

    // The checks are in Kafka's order, which decides the code when several fail.
    private static ReplicaAssignment move(
            TopicPartition id, Optional<Partition> known, List<Integer> target, IntPredicate mayReceive) {
        if (!ReplicaAssignment.isWellFormed(target)) {
            throw invalid(
                    id, "%.200s is no list of replicas. Give one or more different broker ids.".formatted(target));
        }
        ReplicaAssignment move = known.map(Partition::assignment)
                .orElse(ReplicaAssignment.of(List.of()))
                .movingTo(target);
        List<Integer> absent = move.adding().stream()
                .filter(broker -> !mayReceive.test(broker))
                .toList();
        if (!absent.isEmpty()) {
            throw invalid(id, "the brokers %.200s are not running. Start them, or choose others.".formatted(absent));
        }
        requireKept(id, known);
        return move;
    }

    private static ReplicaAssignment cancellation(TopicPartition id, Optional<Partition> known) {
        ReplicaAssignment current = known.map(Partition::assignment)
                .filter(ReplicaAssignment::isMoving)
                .orElseThrow(() -> new ApiException(
                        ErrorCode.NO_REASSIGNMENT_IN_PROGRESS,
                        "Partition %.300s is not being moved, so there is nothing to cancel.".formatted(id)));
        requireKept(id, known);
        return current.movingTo(current.origin());
    }

    private static void requireKept(TopicPartition id, Optional<Partition> known) {
        if (known.orElseThrow(() -> ClusterState.unknown(id)).isDeleting()) {
            throw new ApiException(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "Cannot move %s: its topic is being deleted.".formatted(id));
        }
    }

    // The replicas that only the earlier target had go at once. Kafka deletes them even if no other is in sync.
    private static void requireSurvivor(Partition partition, ReplicaAssignment move) {
        partition
                .state()
                .filter(state -> !state.hasLeader())
                .ifPresent(state -> requireHolders(partition, state, move));
        partition
                .state()
                .filter(state -> Collections.disjoint(state.isr(), move.replicas()))
                .ifPresent(state -> {
                    throw invalid(
                            partition.id(),
                            "only the brokers %s have all its records. Keep one of them in the target, or wait until one of %s is in sync."
                                    .formatted(
                                            state.isr(), partition.assignment().origin()));
                });
    }

    // Until a leader is elected, nobody knows which of them has kept every record.
    private static void requireHolders(Partition partition, PartitionState state, ReplicaAssignment move) {
        Set<Integer> holders = new TreeSet<>(state.eligibility().holders().keySet());
        if (holders.size() > 1 && !move.replicas().containsAll(holders)) {
            throw invalid(
                    partition.id(),
                    "it has no leader, and any of the brokers %s may be the only one with all its records. Keep them in the target, or wait for a leader."
                            .formatted(holders));
        }
    }

    private void requireRoom(ClusterState cluster) {
        accepted.keySet().stream()
                .map(Partition::topicId)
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
                "With these moves, the assignment of topic '%s' would not fit in ZooKeeper. Move fewer of its partitions at a time."
                        .formatted(topic.name()));
        for (Partition partition : topic.partitions()) {
            if (accepted.remove(partition) != null) {
                refused.put(partition.id(), error);
            }
        }
    }

    private static ApiException invalid(TopicPartition id, String reason) {
        return new ApiException(ErrorCode.INVALID_REPLICA_ASSIGNMENT, "Cannot move %.300s: %s".formatted(id, reason));
    }
}
