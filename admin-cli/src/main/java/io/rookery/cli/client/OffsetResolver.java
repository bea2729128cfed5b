package io.rookery.cli.client;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Words;
import io.rookery.console.survey.OffsetRange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** Turns positions into offsets. With READ_COMMITTED, a partition ends where its oldest open transaction begins. */
public record OffsetResolver(AdminConnection connection, IsolationLevel isolation) {
    public OffsetResolver(AdminConnection connection) {
        this(connection, IsolationLevel.READ_UNCOMMITTED);
    }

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

    public List<Found> find(List<DescribedPartition> states, Position position) {
        List<TopicPartition> offline = states.stream()
                .filter(state -> state.leader().isEmpty())
                .map(DescribedPartition::id)
                .toList();
        if (!offline.isEmpty()) {
            throw new CommandException("There is no leader for %s. 'rookery health' shows the brokers that are down."
                    .formatted(Words.some(offline)));
        }
        List<TopicPartition> partitions =
                states.stream().map(DescribedPartition::id).toList();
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

    /** The starts and ends of those partitions whose leaders answer soon. */
    public Map<TopicPartition, OffsetRange> knownSpans(List<DescribedPartition> states) {
        ListOffsetsResult starts = askBriefly(states, OffsetSpec.earliest());
        ListOffsetsResult ends = askBriefly(states, OffsetSpec.latest());
        Map<TopicPartition, OffsetRange> spans = new HashMap<>();
        states.stream()
                .filter(state -> state.leader().isPresent())
                .map(DescribedPartition::id)
                .forEach(partition -> offsetIfKnown(starts, partition)
                        .flatMap(start -> offsetIfKnown(ends, partition).map(end -> new OffsetRange(start, end)))
                        .ifPresent(span -> spans.put(partition, span)));
        return spans;
    }

    private ListOffsetsResult askBriefly(List<DescribedPartition> states, OffsetSpec wanted) {
        Map<TopicPartition, OffsetSpec> led = states.stream()
                .filter(state -> state.leader().isPresent())
                .collect(Collectors.toMap(DescribedPartition::id, state -> wanted));
        return connection
                .admin()
                .listOffsets(led, new ListOffsetsOptions(isolation).timeoutMs(AdminConnection.BRIEFLY_MILLIS));
    }

    private Optional<Long> offsetIfKnown(ListOffsetsResult answers, TopicPartition partition) {
        return connection
                .awaitUnless(
                        RetriableException.class, answers.partitionResult(partition), "find an offset in " + partition)
                .map(ListOffsetsResult.ListOffsetsResultInfo::offset);
    }

    private ListOffsetsResult ask(List<TopicPartition> partitions, OffsetSpec wanted) {
        return connection
                .admin()
                .listOffsets(
                        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> wanted)),
                        new ListOffsetsOptions(isolation));
    }

    private long offset(ListOffsetsResult answers, TopicPartition partition) {
        return connection
                .await(answers.partitionResult(partition), "find an offset in " + partition)
                .offset();
    }
}
