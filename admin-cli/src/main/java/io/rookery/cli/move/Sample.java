package io.rookery.cli.move;

import io.rookery.cli.client.Connection;
import io.rookery.cli.client.PartitionState;
import io.rookery.cli.client.Sizes;
import io.rookery.cli.console.Words;
import io.rookery.cli.plan.Move;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** One look at the partitions of some moves. A partition whose topic has been deleted is missing. */
record Sample(
        Set<TopicPartition> moving, Map<TopicPartition, PartitionState> partitions, Set<Integer> running, Sizes sizes) {
    static Sample take(Connection connection, Collection<Move> moves) {
        Set<TopicPartition> moving = new Reassignments(connection).list().keySet();
        Map<TopicPartition, PartitionState> partitions =
                connection
                        .partitionsOf(moves.stream()
                                .map(move -> move.partition().topic())
                                .toList())
                        .stream()
                        .collect(Collectors.toMap(PartitionState::id, state -> state));
        Set<Integer> running = connection.brokers().keySet();
        return new Sample(moving, partitions, running, Sizes.read(connection, running));
    }

    /** The move with its partition's size of now. */
    Move measured(Move move) {
        return new Move(
                move.partition(),
                move.from(),
                move.to(),
                sizes.largest(move.partition(), move.from()).orElse(move.bytes()));
    }

    boolean isDone(Move move) {
        PartitionState state = partitions.get(move.partition());
        return state == null
                || (!moving.contains(move.partition()) && state.replicas().equals(move.to()));
    }

    /** The new replicas that are not in sync yet. */
    List<Integer> awaited(Move move) {
        PartitionState state = partitions.get(move.partition());
        return move.added().stream()
                .filter(broker -> state != null && !state.inSync().contains(broker))
                .toList();
    }

    long bytesCopied(Move move) {
        return move.added().stream()
                .mapToLong(broker -> sizes.of(move.partition(), broker).orElse(0L))
                .sum();
    }

    long bytesLeft(Move move) {
        long size = measured(move).bytes();
        return awaited(move).stream()
                .mapToLong(broker ->
                        Math.max(0, size - sizes.of(move.partition(), broker).orElse(0L)))
                .sum();
    }

    /** What keeps a move from ending, whatever time it is given. */
    Optional<String> obstacle(Move move) {
        PartitionState state = partitions.get(move.partition());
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
