package io.rookery.cli.reassign;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.plan.PlannedReassignment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.NoReassignmentInProgressException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Starts, lists and cancels moves at the controller. */
record ReassignmentCalls(AdminConnection connection) {
    static PlannedReassignment asMove(TopicPartition partition, PartitionReassignment reassignment, long bytes) {
        return new PlannedReassignment(
                partition,
                without(reassignment.replicas(), reassignment.addingReplicas()),
                without(reassignment.replicas(), reassignment.removingReplicas()),
                bytes);
    }

    Map<TopicPartition, PartitionReassignment> list() {
        return connection.await(connection.admin().listPartitionReassignments().reassignments(), "list the moves");
    }

    /** In order, and without their sizes. */
    List<PlannedReassignment> running() {
        return list().entrySet().stream()
                .map(entry -> asMove(entry.getKey(), entry.getValue(), 0))
                .sorted(Comparator.comparing(PlannedReassignment::partition, DescribedPartition.ORDER))
                .toList();
    }

    /** Leaves alone those that are on their way already. */
    void start(List<PlannedReassignment> moves) {
        Map<TopicPartition, PartitionReassignment> running = list();
        Map<TopicPartition, Optional<NewPartitionReassignment>> targets = new HashMap<>();
        for (PlannedReassignment move : moves) {
            PartitionReassignment known = running.get(move.partition());
            if (known == null || !asMove(move.partition(), known, 0).to().equals(move.to())) {
                targets.put(move.partition(), Optional.of(new NewPartitionReassignment(move.to())));
            }
        }
        connection
                .admin()
                .alterPartitionReassignments(targets)
                .values()
                .forEach((partition, answer) ->
                        connection.awaitUnless(UnknownTopicOrPartitionException.class, answer, "move " + partition));
    }

    /** Returns those that were still running. */
    List<PlannedReassignment> cancel(List<PlannedReassignment> moves) {
        Map<TopicPartition, KafkaFuture<Void>> answers = connection
                .admin()
                .alterPartitionReassignments(moves.stream()
                        .collect(Collectors.toMap(PlannedReassignment::partition, move -> Optional.empty())))
                .values();
        return moves.stream()
                .filter(move -> connection
                        .awaitUnless(
                                NoReassignmentInProgressException.class,
                                requireNonNull(answers.get(move.partition())).thenApply(done -> move),
                                "cancel the move of " + move.partition())
                        .isPresent())
                .toList();
    }

    private static List<Integer> without(List<Integer> brokers, List<Integer> others) {
        return brokers.stream().filter(broker -> !others.contains(broker)).toList();
    }
}
