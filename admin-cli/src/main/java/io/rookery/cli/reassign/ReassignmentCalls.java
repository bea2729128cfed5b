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

/** Starts, lists and cancels reassignments at the controller. */
record ReassignmentCalls(AdminConnection connection) {
    static PlannedReassignment asReassignment(
            TopicPartition partition, PartitionReassignment reassignment, long bytes) {
        return new PlannedReassignment(
                partition,
                without(reassignment.replicas(), reassignment.addingReplicas()),
                without(reassignment.replicas(), reassignment.removingReplicas()),
                bytes);
    }

    Map<TopicPartition, PartitionReassignment> list() {
        return connection.await(
                connection.admin().listPartitionReassignments().reassignments(), "list the reassignments");
    }

    /** In order, and without their sizes. */
    List<PlannedReassignment> running() {
        return list().entrySet().stream()
                .map(entry -> asReassignment(entry.getKey(), entry.getValue(), 0))
                .sorted(Comparator.comparing(PlannedReassignment::partition, DescribedPartition.ORDER))
                .toList();
    }

    /** Leaves alone those that are on their way already. */
    void start(List<PlannedReassignment> reassignments) {
        Map<TopicPartition, PartitionReassignment> running = list();
        Map<TopicPartition, Optional<NewPartitionReassignment>> targets = new HashMap<>();
        for (PlannedReassignment reassignment : reassignments) {
            PartitionReassignment known = running.get(reassignment.partition());
            if (known == null
                    || !asReassignment(reassignment.partition(), known, 0).to().equals(reassignment.to())) {
                targets.put(reassignment.partition(), Optional.of(new NewPartitionReassignment(reassignment.to())));
            }
        }
        connection
                .admin()
                .alterPartitionReassignments(targets)
                .values()
                .forEach((partition, answer) -> connection.awaitUnless(
                        UnknownTopicOrPartitionException.class, answer, "reassign " + partition));
    }

    /** Returns those that were still running. */
    List<PlannedReassignment> cancel(List<PlannedReassignment> reassignments) {
        Map<TopicPartition, KafkaFuture<Void>> answers = connection
                .admin()
                .alterPartitionReassignments(reassignments.stream()
                        .collect(Collectors.toMap(PlannedReassignment::partition, reassignment -> Optional.empty())))
                .values();
        return reassignments.stream()
                .filter(reassignment -> connection
                        .awaitUnless(
                                NoReassignmentInProgressException.class,
                                requireNonNull(answers.get(reassignment.partition()))
                                        .thenApply(done -> reassignment),
                                "cancel the reassignment of " + reassignment.partition())
                        .isPresent())
                .toList();
    }

    private static List<Integer> without(List<Integer> brokers, List<Integer> others) {
        return brokers.stream().filter(broker -> !others.contains(broker)).toList();
    }
}
