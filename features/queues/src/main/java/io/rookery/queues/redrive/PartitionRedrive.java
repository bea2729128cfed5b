package io.rookery.queues.redrive;

import static java.util.Objects.requireNonNull;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.RedriveMark;
import io.rookery.protocol.message.RedriveShareRecordsRequest;
import io.rookery.protocol.message.RedriveShareRecordsResponse;
import io.rookery.queues.session.SharePartitionRoutes;
import io.rookery.queues.state.RedriveMarks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends back the dead letters that one partition has in one partition of the dead-letter topic. Each request moves the
 * leader's mark from where the last one left it, so a request that is repeated, or a second redrive, sends none twice.
 */
public final class PartitionRedrive {
    /** A partition in which the group has state, and the marks that its leader has told. */
    public record Source(TopicPartition id, Uuid topicId, List<RedriveMark> marks) {}

    private final String group;
    private final Source source;
    private final Uuid deadLetterTopicId;
    private final int deadLetterPartition;
    private final Optional<RedriveMark> mark;
    // A record's last dead letter stands for its copies, so that none of them lies beyond a mark that has passed it.
    private final Map<Long, DeadLetter> bySourceOffset = new HashMap<>();
    // Those whose offsets are known to mean other records now.
    private final Set<DeadLetter> replaced = new LinkedHashSet<>();
    private final List<DeadLetter> missing = new ArrayList<>();
    private @Nullable List<DeadLetter> unsent;
    private long markedOffset;
    private int sent;
    private int unfinished;

    PartitionRedrive(String group, Source source, Uuid deadLetterTopicId, int deadLetterPartition) {
        this.group = group;
        this.source = source;
        this.deadLetterTopicId = deadLetterTopicId;
        this.deadLetterPartition = deadLetterPartition;
        mark = source.marks().stream()
                .filter(each ->
                        each.topicId().equals(deadLetterTopicId) && each.partitionIndex() == deadLetterPartition)
                .findFirst();
        markedOffset = mark.map(RedriveMark::offset).orElse(RedriveMarks.NO_OFFSET);
    }

    /** In the order of the dead-letter topic. Returns false if it has been sent back before. */
    boolean add(DeadLetter letter) {
        if (!mark.map(letter::isAfter).orElse(true)) {
            return false;
        }
        if (letter.isOfAnotherTopicThan(source.topicId())) {
            replaced.add(letter);
        } else {
            DeadLetter earlier = bySourceOffset.put(letter.sourceOffset(), letter);
            if (earlier != null && earlier.isReplacedBy(letter)) {
                replaced.add(earlier);
            }
        }
        return true;
    }

    public TopicPartition id() {
        return source.id();
    }

    public int pending() {
        return bySourceOffset.size() + replaced.size();
    }

    /**
     * What to send to the partition's leader, once all dead letters are added. It is empty at the end, and at a missing
     * record unless those are to be passed over.
     */
    public Optional<RedriveShareRecordsRequest> nextRequest(boolean skipsMissing) {
        if (!skipsMissing && missing.isEmpty()) {
            missing.addAll(replaced);
        }
        List<DeadLetter> letters = nextLetters();
        if (letters.isEmpty() || (!skipsMissing && !missing.isEmpty())) {
            return Optional.empty();
        }
        DeadLetter last = letters.get(letters.size() - 1);
        List<DeadLetter> sought =
                letters.stream().filter(letter -> !replaced.contains(letter)).toList();
        return Optional.of(RedriveShareRecordsRequest.builder()
                .groupId(group)
                .topicId(source.topicId())
                .partitionIndex(source.id().partition())
                .offsets(sought.stream().map(DeadLetter::sourceOffset).toList())
                .leaderEpochs(sought.stream().map(DeadLetter::sourceEpoch).toList())
                .mark(new RedriveShareRecordsRequest.Mark(
                        deadLetterTopicId,
                        deadLetterPartition,
                        markedOffset,
                        last.leaderEpoch(),
                        last.offset(),
                        skipsMissing))
                .build());
    }

    /** Takes an answer that has no error. */
    public void take(RedriveShareRecordsRequest request, RedriveShareRecordsResponse response) {
        List<DeadLetter> letters = nextLetters();
        Set<Long> gone = Set.copyOf(response.missingOffsets());
        letters.stream()
                .filter(letter -> replaced.contains(letter) || gone.contains(letter.sourceOffset()))
                .forEach(missing::add);
        RedriveShareRecordsRequest.Mark moved = requireNonNull(request.mark());
        if (moved.skipsMissing() || gone.isEmpty()) {
            markedOffset = moved.offset();
            unfinished += response.unfinishedOffsets().size();
            sent += request.offsets().size()
                    - gone.size()
                    - response.unfinishedOffsets().size();
            unsent = unsent().subList(letters.size(), unsent().size());
        }
    }

    int sent() {
        return sent;
    }

    int unfinished() {
        return unfinished;
    }

    List<DeadLetter> missing() {
        return missing;
    }

    private List<DeadLetter> nextLetters() {
        return unsent().subList(0, Math.min(unsent().size(), SharePartitionRoutes.MAX_REDRIVEN_OFFSETS));
    }

    private List<DeadLetter> unsent() {
        if (unsent == null) {
            unsent = Stream.concat(replaced.stream(), bySourceOffset.values().stream())
                    .sorted(Comparator.comparingLong(DeadLetter::offset))
                    .toList();
        }
        return unsent;
    }
}
