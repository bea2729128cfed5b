package io.rookery.tracing.story;

import io.rookery.api.trace.RangeEvent;
import io.rookery.protocol.TopicPartition;
import io.rookery.tracing.evidence.PartitionEvidence;
import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.verdict.PartitionVerdicts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a story is told from.
 *
 * @param record empty if retention or compaction has taken it
 * @param marker the end of its transaction, if it is in one that has ended
 */
record StoryFacts(
        TopicPartition partition,
        long offset,
        long startOffset,
        long nowMillis,
        Optional<TracedRecord> record,
        Optional<Ending> marker,
        PartitionEvidence evidence,
        PartitionVerdicts verdicts) {
    /** A transaction's marker. */
    record Ending(boolean commits, long offset, long millis) {}

    boolean isAborted() {
        return marker.map(ending -> !ending.commits()).orElse(false)
                || count().filter(note -> note.aborted().stream().anyMatch(span -> span.contains(offset)))
                        .isPresent();
    }

    boolean isUndecided() {
        return marker.isEmpty() && record.filter(TracedRecord::isTransactional).isPresent();
    }

    Optional<CountNote> count() {
        return evidence.counts().stream()
                .filter(note -> note.span().contains(offset))
                .findFirst();
    }

    Stream<RangeNote> covering(Predicate<RangeEvent> events) {
        return evidence.notes().stream()
                .filter(note -> events.test(note.event()) && note.covers(offset))
                .sorted(Comparator.comparingLong(RangeNote::firstMillis));
    }

    /** The notes of those who may have stored it, the best evidence first: exact offsets, or the producer's id. */
    List<RangeNote> writers() {
        List<RangeNote> possible = covering(RangeEvent.STORED::equals)
                .filter(note -> record.map(found -> (found.producerId() >= 0 && found.producerId() == note.number())
                                || (note.number() < 0
                                        && (found.leaderEpoch() == note.leaderEpoch() || !note.isExact())))
                        .orElse(true))
                .toList();
        return possible.stream().filter(this::isProof).findFirst().map(List::of).orElse(possible);
    }

    /** Whether the one writer left is proven, or is the only one that complete notes allow. */
    boolean isWriterKnown(List<RangeNote> writers) {
        RangeNote first = writers.get(0);
        return writers.size() == 1 && (isProof(first) || !evidence.hasGap(first.firstMillis(), first.lastMillis()));
    }

    private boolean isProof(RangeNote stored) {
        return stored.isExact() || (stored.number() >= 0 && record.isPresent());
    }
}
