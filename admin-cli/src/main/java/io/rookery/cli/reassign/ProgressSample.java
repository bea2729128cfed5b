package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.fromClient;
import static io.rookery.cli.client.TopicPartitions.toClient;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ReplicaSizes;
import io.rookery.cli.console.Words;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** One look at the partitions of some reassignments. A partition whose topic has been deleted is missing. */
record ProgressSample(
        Set<TopicPartition> reassigning,
        Map<TopicPartition, DescribedPartition> partitions,
        Set<Integer> running,
        ReplicaSizes sizes) {
    static ProgressSample take(AdminConnection connection, Collection<PlannedReassignment> reassignments) {
        Set<TopicPartition> reassigning =
                new ReassignmentCalls(connection).list().keySet();
        Map<TopicPartition, DescribedPartition> partitions = connection
                .partitionsOf(reassignments.stream()
                        .map(reassignment -> reassignment.partition().topic())
                        .toList())
                .stream()
                .collect(Collectors.toMap(state -> fromClient(state.id()), state -> state));
        Set<Integer> running = connection.brokers().keySet();
        return new ProgressSample(reassigning, partitions, running, ReplicaSizes.read(connection, running));
    }

    /** The reassignment with its partition's size of now. */
    PlannedReassignment measured(PlannedReassignment reassignment) {
        return new PlannedReassignment(
                reassignment.partition(),
                reassignment.from(),
                reassignment.to(),
                sizes.largest(toClient(reassignment.partition()), reassignment.from())
                        .orElse(reassignment.bytes()));
    }

    boolean isDone(PlannedReassignment reassignment) {
        DescribedPartition state = partitions.get(reassignment.partition());
        return state == null
                || (!reassigning.contains(reassignment.partition())
                        && state.replicas().equals(reassignment.to()));
    }

    /** The new replicas that are not in sync yet. */
    List<Integer> awaited(PlannedReassignment reassignment) {
        DescribedPartition state = partitions.get(reassignment.partition());
        return reassignment.added().stream()
                .filter(broker -> state != null && !state.inSync().contains(broker))
                .toList();
    }

    long bytesCopied(PlannedReassignment reassignment) {
        return reassignment.added().stream()
                .mapToLong(broker ->
                        sizes.of(toClient(reassignment.partition()), broker).orElse(0L))
                .sum();
    }

    long bytesLeft(PlannedReassignment reassignment) {
        long size = measured(reassignment).bytes();
        return awaited(reassignment).stream()
                .mapToLong(broker -> Math.max(
                        0,
                        size
                                - sizes.of(toClient(reassignment.partition()), broker)
                                        .orElse(0L)))
                .sum();
    }

    /** What keeps a reassignment from ending, whatever time it is given. */
    Optional<String> obstacle(PlannedReassignment reassignment) {
        DescribedPartition state = partitions.get(reassignment.partition());
        if (state != null && state.leader().isEmpty()) {
            return Optional.of("there is no leader to copy from. Start one of these brokers: "
                    + Words.some(reassignment.from()) + ".");
        }
        return reassignment.to().stream()
                .filter(broker -> !running.contains(broker))
                .findFirst()
                .map(broker -> "broker " + broker + " is down. Start it, or drain it too.");
    }
}
