package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.console.CommandException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.queues.session.SharePartitionRoutes;
import io.rookery.queues.state.RedriveMarks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.NetworkException;

/**
 * Sends back the dead letters that one partition has in one partition of the dead-letter topic. Each request moves the
 * leader's mark from where the last one left it, so a request that is repeated, or a second command, sends none twice.
 */
final class PartitionRedrive {
    private final QueueCalls calls;
    private final DescribedQueue.Part part;
    private final Uuid deadLetterTopicId;
    private final Optional<DescribeSharePartitionsResponse.RedriveMark> mark;
    private final int deadLetterPartition;
    // A record's last dead letter stands for its copies, so that none of them lies beyond a mark that has passed it.
    private final Map<Long, DeadLetter> bySourceOffset = new LinkedHashMap<>();
    // Those whose offsets are known to mean other records now.
    private final Set<DeadLetter> replaced = new LinkedHashSet<>();
    private final List<DeadLetter> missing = new ArrayList<>();
    private long markedOffset;
    private int sent;
    private int unfinished;

    PartitionRedrive(QueueCalls calls, DescribedQueue.Part part, Uuid deadLetterTopicId, int deadLetterPartition) {
        this.calls = calls;
        this.part = part;
        this.deadLetterTopicId = deadLetterTopicId;
        this.deadLetterPartition = deadLetterPartition;
        mark = part
                .summary()
                .orElseThrow(() -> new CommandException("Cannot redrive %s: %s Nothing has changed."
                        .formatted(part.id(), part.trouble().orElseThrow())))
                .redriveMarks()
                .stream()
                .filter(each ->
                        each.topicId().equals(deadLetterTopicId) && each.partitionIndex() == deadLetterPartition)
                .findFirst();
        markedOffset =
                mark.map(DescribeSharePartitionsResponse.RedriveMark::offset).orElse(RedriveMarks.NO_OFFSET);
    }

    /** In the order of the dead-letter topic. */
    void add(DeadLetter letter) {
        if (!mark.map(letter::isAfter).orElse(true)) {
            return;
        }
        if (letter.isOfAnotherTopicThan(part.topicId())) {
            replaced.add(letter);
        } else {
            DeadLetter earlier = bySourceOffset.remove(letter.sourceOffset());
            if (earlier != null && earlier.isReplacedBy(letter)) {
                replaced.add(earlier);
            }
            bySourceOffset.put(letter.sourceOffset(), letter);
        }
    }

    int pending() {
        return bySourceOffset.size() + replaced.size();
    }

    int sent() {
        return sent;
    }

    /** Those whose records the group has not finished, and so gets anyway. */
    int unfinished() {
        return unfinished;
    }

    /** Those whose records have left the topic. */
    List<DeadLetter> missing() {
        return missing;
    }

    /** Stops at a missing record, unless those are to be passed over. */
    void run(boolean skipsMissing) {
        List<DeadLetter> letters = Stream.concat(replaced.stream(), bySourceOffset.values().stream())
                .sorted(Comparator.comparingLong(DeadLetter::offset))
                .toList();
        if (!replaced.isEmpty() && !skipsMissing) {
            missing.addAll(replaced);
            return;
        }
        for (int from = 0;
                from < letters.size() && (skipsMissing || missing.isEmpty());
                from += SharePartitionRoutes.MAX_REDRIVEN_OFFSETS) {
            send(
                    letters.subList(from, Math.min(letters.size(), from + SharePartitionRoutes.MAX_REDRIVEN_OFFSETS)),
                    skipsMissing);
        }
    }

    private void send(List<DeadLetter> letters, boolean skipsMissing) {
        DeadLetter last = letters.get(letters.size() - 1);
        List<DeadLetter> sought =
                letters.stream().filter(letter -> !replaced.contains(letter)).toList();
        var request = RedriveShareRecordsRequest.builder()
                .groupId(calls.name())
                .topicId(part.topicId())
                .partitionIndex(part.id().partition())
                .offsets(sought.stream().map(DeadLetter::sourceOffset).toList())
                .leaderEpochs(sought.stream().map(DeadLetter::sourceEpoch).toList())
                .mark(new RedriveShareRecordsRequest.Mark(
                        deadLetterTopicId,
                        deadLetterPartition,
                        markedOffset,
                        last.leaderEpoch(),
                        last.offset(),
                        skipsMissing))
                .build();
        RedriveShareRecordsResponse response = QueueCalls.patiently(() -> ask(request));
        Set<Long> gone = Set.copyOf(response.missingOffsets());
        letters.stream()
                .filter(letter -> replaced.contains(letter) || gone.contains(letter.sourceOffset()))
                .forEach(missing::add);
        if (skipsMissing || gone.isEmpty()) {
            markedOffset = last.offset();
            unfinished += response.unfinishedOffsets().size();
            sent += request.offsets().size()
                    - gone.size()
                    - response.unfinishedOffsets().size();
        }
    }

    private RedriveShareRecordsResponse ask(RedriveShareRecordsRequest request) {
        AdminConnection connection = calls.connection();
        String action = "redrive " + part.id();
        RedriveShareRecordsResponse response = connection
                .partitions(part.id().topic(), List.of(part.id().partition()))
                .get(0)
                .leader()
                .map(leader -> connection.brokers().get(leader))
                .map(leader -> new BrokerCalls(connection.cluster(), BrokerCalls.PATIENCE_MILLIS)
                        .call(Map.of(leader, request), 0)
                        .get(leader))
                .orElseThrow(() -> ClientFailures.cannot(
                        action, new NetworkException("It has no leader that answers. Check 'rookery health'.")));
        ErrorCode code = response.errorCode();
        if (code == ErrorCode.NONE) {
            return response;
        }
        String reason = Objects.requireNonNullElse(response.errorMessage(), code.name());
        throw ClientFailures.cannot(
                action, code.isRetriable() ? new NetworkException(reason) : new KafkaException(reason));
    }
}
