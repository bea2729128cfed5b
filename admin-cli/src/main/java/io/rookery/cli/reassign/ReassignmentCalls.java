package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.fromClient;
import static io.rookery.cli.client.TopicPartitions.toClient;
import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.console.ByteSize;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterPartitionReassignmentsRequest;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.PartitionReassignment;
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
        return connection
                .await(connection.admin().listPartitionReassignments().reassignments(), "list the reassignments")
                .entrySet()
                .stream()
                .collect(Collectors.toMap(entry -> fromClient(entry.getKey()), Map.Entry::getValue));
    }

    /** In order, and without their sizes. */
    List<PlannedReassignment> running() {
        return list().entrySet().stream()
                .map(entry -> asReassignment(entry.getKey(), entry.getValue(), 0))
                .sorted(Comparator.comparing(PlannedReassignment::partition))
                .toList();
    }

    /**
     * Those that must be asked for.
     *
     * @param again whether that includes those on their way already, which makes them the user's and gives them the user's throttle. The controller would refuse one that adds a broker which is down.
     */
    List<PlannedReassignment> toRequest(List<PlannedReassignment> reassignments, boolean again) {
        Map<TopicPartition, PartitionReassignment> running = list();
        Set<Integer> brokers = connection.brokers().keySet();
        return reassignments.stream()
                .filter(reassignment -> {
                    PartitionReassignment known = running.get(reassignment.partition());
                    return known == null
                            || !asReassignment(reassignment.partition(), known, 0)
                                    .to()
                                    .equals(reassignment.to())
                            || (again && brokers.containsAll(reassignment.added()));
                })
                .toList();
    }

    void start(List<PlannedReassignment> reassignments) {
        Map<org.apache.kafka.common.TopicPartition, Optional<NewPartitionReassignment>> targets = new HashMap<>();
        for (PlannedReassignment reassignment : reassignments) {
            targets.put(
                    toClient(reassignment.partition()), Optional.of(new NewPartitionReassignment(reassignment.to())));
        }
        connection
                .admin()
                .alterPartitionReassignments(targets)
                .values()
                .forEach((partition, answer) -> connection.awaitUnless(
                        UnknownTopicOrPartitionException.class, answer, "reassign " + partition));
    }

    /** For a controller that owns throttles.  */
    void startThrottled(List<PlannedReassignment> reassignments, ByteSize rate) {
        if (reassignments.isEmpty()) {
            return;
        }
        var request = AlterPartitionReassignmentsRequest.builder()
                .throttleBytesPerSecond(rate.bytes())
                .topics(Grouping.byTopic(
                        reassignments,
                        reassignment -> reassignment.partition().topic(),
                        (topic, ofTopic) -> new AlterPartitionReassignmentsRequest.Topic(
                                topic,
                                ofTopic.stream()
                                        .map(reassignment -> new AlterPartitionReassignmentsRequest.Partition(
                                                reassignment.partition().partition(), reassignment.to()))
                                        .toList())))
                .build();
        new ControllerCalls(connection)
                .ask(
                        request,
                        answer -> new ApiError(answer.errorCode(), answer.errorMessage()),
                        "start the reassignments")
                .responses()
                .forEach(topic -> topic.partitions().stream()
                        .filter(partition -> partition.errorCode() != ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
                        .forEach(partition -> ControllerCalls.requireSuccess(
                                new ApiError(partition.errorCode(), partition.errorMessage()),
                                "reassign " + topic.name() + "-" + partition.partitionIndex())));
    }

    /** Returns those that were still running. */
    List<PlannedReassignment> cancel(List<PlannedReassignment> reassignments) {
        var answers = connection
                .admin()
                .alterPartitionReassignments(reassignments.stream()
                        .collect(Collectors.toMap(
                                reassignment -> toClient(reassignment.partition()), reassignment -> Optional.empty())))
                .values();
        return reassignments.stream()
                .filter(reassignment -> connection
                        .awaitUnless(
                                NoReassignmentInProgressException.class,
                                requireNonNull(answers.get(toClient(reassignment.partition())))
                                        .thenApply(done -> reassignment),
                                "cancel the reassignment of " + reassignment.partition())
                        .isPresent())
                .toList();
    }

    private static List<Integer> without(List<Integer> brokers, List<Integer> others) {
        return brokers.stream().filter(broker -> !others.contains(broker)).toList();
    }
}
