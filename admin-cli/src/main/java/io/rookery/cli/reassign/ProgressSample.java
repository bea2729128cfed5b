package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ReplicaSizes;
import io.rookery.cli.console.Words;
import io.rookery.cli.plan.PlannedReassignment;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** One look at the partitions of some moves. A partition whose topic has been deleted is missing. */
record ProgressSample(
        Set<TopicPartition> moving,
        Map<TopicPartition, DescribedPartition> partitions,
        Set<Integer> running,
        ReplicaSizes sizes) {
    static ProgressSample take(AdminConnection connection, Collection<PlannedReassignment> moves) {
        Set<TopicPartition> moving = new ReassignmentCalls(connection).list().keySet();
        Map<TopicPartition, DescribedPartition> partitions =
                connection
                        .partitionsOf(moves.stream()
                                .map(move -> move.partition().topic())
                                .toList())
                        .stream()
                        .collect(Collectors.toMap(DescribedPartition::id, state -> state));
        Set<Integer> running = connection.brokers().keySet();
        return new ProgressSample(moving, partitions, running, ReplicaSizes.read(connection, running));
    }

    /** The move with its partition's size of now. */
    PlannedReassignment measured(PlannedReassignment move) {
        return new PlannedReassignment(
                move.partition(),
                move.from(),
                move.to(),
                sizes.largest(move.partition(), move.from()).orElse(move.bytes()));
    }

    boolean isDone(PlannedReassignment move) {
        DescribedPartition state = partitions.get(move.partition());
        return state == null
                || (!moving.contains(move.partition()) && state.replicas().equals(move.to()));
    }

    /** The new replicas that are not in sync yet. */
    List<Integer> awaited(PlannedReassignment move) {
        DescribedPartition state = partitions.get(move.partition());
        return move.added().stream()
                .filter(broker -> state != null && !state.inSync().contains(broker))
                .toList();
    }

    long bytesCopied(PlannedReassignment move) {
        return move.added().stream()
                .mapToLong(broker -> sizes.of(move.partition(), broker).orElse(0L))
                .sum();
    }

    long bytesLeft(PlannedReassignment move) {
        long size = measured(move).bytes();
        return awaited(move).stream()
                .mapToLong(broker ->
                        Math.max(0, size - sizes.of(move.partition(), broker).orElse(0L)))
                .sum();
    }

    /** What keeps a move from ending, whatever time it is given. */
    Optional<String> obstacle(PlannedReassignment move) {
        DescribedPartition state = partitions.get(move.partition());
        if (state != null && state.leader().isEmpty()) {
            return Optional.of(
                    "there is no leader to copy from. Start one of these brokers: " + Words.some(move.from()) + ".");
        }
        return move.to().stream()
                .filter(broker -> !running.contains(broker))
                .findFirst()
                .map(broker -> "broker " + broker + " is down. Start it, or drain it too.");
    }
}
