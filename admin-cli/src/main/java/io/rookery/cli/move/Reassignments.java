package io.rookery.cli.move;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.Connection;
import io.rookery.cli.client.PartitionState;
import io.rookery.cli.plan.Move;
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
record Reassignments(Connection connection) {
    static Move asMove(TopicPartition partition, PartitionReassignment reassignment, long bytes) {
        return new Move(
                partition,
                without(reassignment.replicas(), reassignment.addingReplicas()),
                without(reassignment.replicas(), reassignment.removingReplicas()),
                bytes);
    }

    Map<TopicPartition, PartitionReassignment> list() {
        return connection.await(connection.admin().listPartitionReassignments().reassignments(), "list the moves");
    }

    /** In order, and without their sizes. */
    List<Move> running() {
        return list().entrySet().stream()
                .map(entry -> asMove(entry.getKey(), entry.getValue(), 0))
                .sorted(Comparator.comparing(Move::partition, PartitionState.ORDER))
                .toList();
    }

    /** Leaves alone those that are on their way already. */
    void start(List<Move> moves) {
        Map<TopicPartition, PartitionReassignment> running = list();
        Map<TopicPartition, Optional<NewPartitionReassignment>> targets = new HashMap<>();
        for (Move move : moves) {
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
    List<Move> cancel(List<Move> moves) {
        Map<TopicPartition, KafkaFuture<Void>> answers = connection
                .admin()
                .alterPartitionReassignments(
                        moves.stream().collect(Collectors.toMap(Move::partition, move -> Optional.empty())))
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
