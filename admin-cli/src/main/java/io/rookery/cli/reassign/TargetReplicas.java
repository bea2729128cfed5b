package io.rookery.cli.reassign;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Words;
import io.rookery.healing.plan.PartitionPlacement;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The replicas that a user wants a partition to have.
 *
 * @param place where the user said so, to begin a message with
 * @param directories the log directory on each broker for which the user has chosen one
 */
record TargetReplicas(
        String place, TopicPartition partition, List<Integer> replicas, Map<Integer, String> directories) {
    TargetReplicas {
        if (replicas.isEmpty()) {
            throw refusal(place, partition + " has no replicas.");
        }
        Set<Integer> seen = new HashSet<>();
        for (int broker : replicas) {
            if (!seen.add(broker)) {
                throw refusal(place, "Broker %d is twice among the replicas of %s.".formatted(broker, partition));
            }
        }
    }

    static CommandException refusal(String place, String sentence) {
        return new CommandException(place + ": " + sentence + " Nothing was reassigned.");
    }

    /** The reassignments that change something. One wrong target refuses all. */
    static List<PlannedReassignment> toReassignments(List<TargetReplicas> targets, ClusterLayoutReader snapshot) {
        Map<TopicPartition, PartitionPlacement> placements = snapshot.placements();
        Set<Integer> running = snapshot.layout().running();
        Set<TopicPartition> seen = new HashSet<>();
        List<PlannedReassignment> reassignments = new ArrayList<>();
        for (TargetReplicas target : targets) {
            PartitionPlacement placement = placements.get(target.partition);
            if (placement == null) {
                throw refusal(
                        target.place,
                        "There is no partition %d of a topic '%s'."
                                .formatted(target.partition.partition(), target.partition.topic()));
            }
            if (!seen.add(target.partition)) {
                throw refusal(target.place, target.partition + " is in the plan twice.");
            }
            var reassignment =
                    new PlannedReassignment(target.partition, placement.replicas(), target.replicas, placement.bytes());
            for (int broker : reassignment.added()) {
                if (!running.contains(broker)) {
                    throw refusal(
                            target.place,
                            "%s cannot go to broker %d, which is not running. These are: %s."
                                    .formatted(target.partition, broker, Words.some(running)));
                }
            }
            if (!reassignment.from().equals(reassignment.to())) {
                reassignments.add(reassignment);
            }
        }
        return reassignments;
    }
}
