package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Turns positions into offsets. */
public record Offsets(Connection connection) {
    /** Where a position falls in a partition. An offset that the user gave may be outside of it. */
    public record Found(TopicPartition partition, long start, long offset, long end) {
        public long nearest() {
            return Math.max(start, Math.min(offset, end));
        }

        public CommandException outside() {
            return new CommandException(
                    "Offset %d is outside %s, which starts at %d and ends at %d. Nothing has changed."
                            .formatted(offset, partition, start, end));
        }
    }

    public List<Found> find(List<PartitionState> states, Position position) {
        List<TopicPartition> offline = states.stream()
                .filter(state -> state.leader().isEmpty())
                .map(PartitionState::id)
                .toList();
        if (!offline.isEmpty()) {
            throw new CommandException("There is no leader for %s. 'rookery health' shows the brokers that are down."
                    .formatted(Words.some(offline)));
        }
        List<TopicPartition> partitions =
                states.stream().map(PartitionState::id).toList();
        ListOffsetsResult starts = ask(partitions, OffsetSpec.earliest());
        ListOffsetsResult ends = ask(partitions, OffsetSpec.latest());
        ListOffsetsResult sought = position instanceof Position.Time at
                ? ask(partitions, OffsetSpec.forTimestamp(at.time().toEpochMilli()))
                : position == Position.Edge.START ? starts : ends;
        return partitions.stream()
                .map(partition -> {
                    long offset =
                            position instanceof Position.Offset given ? given.offset() : offset(sought, partition);
                    long end = offset(ends, partition);
                    return new Found(partition, offset(starts, partition), offset < 0 ? end : offset, end);
                })
                .toList();
    }

    /** The ends of those partitions whose leaders answer soon. */
    public Map<TopicPartition, Long> knownEnds(List<PartitionState> states) {
        Map<TopicPartition, OffsetSpec> led = states.stream()
                .filter(state -> state.leader().isPresent())
                .collect(Collectors.toMap(PartitionState::id, state -> OffsetSpec.latest()));
        ListOffsetsResult answers =
                connection.admin().listOffsets(led, new ListOffsetsOptions().timeoutMs(Connection.BRIEFLY_MILLIS));
        Map<TopicPartition, Long> ends = new HashMap<>();
        for (TopicPartition partition : led.keySet()) {
            connection
                    .awaitUnless(
                            RetriableException.class,
                            answers.partitionResult(partition),
                            "find the end of " + partition)
                    .ifPresent(answer -> ends.put(partition, answer.offset()));
        }
        return ends;
    }

    private ListOffsetsResult ask(List<TopicPartition> partitions, OffsetSpec wanted) {
        return connection
                .admin()
                .listOffsets(
                        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> wanted)));
    }

    private long offset(ListOffsetsResult answers, TopicPartition partition) {
        return connection
                .await(answers.partitionResult(partition), "find an offset in " + partition)
                .offset();
    }
}
