package io.rookery.tracing.verdict;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.queues.state.StoredShareState;
import io.rookery.tracing.evidence.NoteGap;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import io.rookery.tracing.verdict.Verdict.Kind;
import io.rookery.tracing.verdict.Verdict.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Decides what one share group has done in one partition. Its leader sees every outcome, so no fetch is weighed. */
final class QueueJudge {
    private final PartitionVerdicts partition;
    private final String group;
    private final OffsetSet finished = new OffsetSet();
    private final OffsetSet redelivered = new OffsetSet();
    private final OffsetSet explained = new OffsetSet();

    QueueJudge(PartitionVerdicts partition, String group) {
        this.partition = partition;
        this.group = group;
    }

    void judge(List<RangeNote> notes, Optional<StoredShareState> state) {
        notes.stream().sorted(Comparator.comparingLong(RangeNote::firstMillis)).forEach(this::onNote);
        state.ifPresent(stored -> {
            OffsetSet open = OffsetSet.of(stored.ranges().stream()
                    .map(range -> new OffsetSpan(range.first(), range.last() + 1))
                    .toList());
            open.add(new OffsetSpan(stored.head().endOffset(), Long.MAX_VALUE));
            // An idle queue has not yet noticed.
            addRemoved(OffsetSet.of(new OffsetSpan(0, partition.removals().startOffset()))
                    .and(open));
            addUnnoted(notes, open);
        });
    }

    private void onNote(RangeNote note) {
        OffsetSet offsets = OffsetSet.of(note.spans());
        switch (note.event()) {
            case ACQUIRED -> {
                if (note.number() > 1) {
                    add(Kind.READ_AGAIN, offsets, note, Reason.READING);
                    redelivered.addAll(offsets);
                }
            }
            case ACCEPTED, REJECTED, EXHAUSTED -> {
                // After a seek back or a redrive, the count of deliveries starts afresh.
                add(
                        Kind.READ_AGAIN,
                        note.number() > 1 ? offsets.and(finished).without(redelivered) : offsets.and(finished),
                        note,
                        Reason.READING);
                add(Kind.COMMITTED, offsets.without(finished), note, Reason.READING);
                finished.addAll(offsets);
                explained.addAll(offsets);
            }
            case PASSED_OVER -> explained.addAll(offsets);
            case REMOVED_UNFINISHED -> addRemoved(offsets);
            case QUEUE_RESET -> {
                addRemoved(offsets.and(
                        OffsetSet.of(new OffsetSpan(0, partition.removals().startOffsetAt(note.firstMillis())))));
                add(Kind.SKIPPED, offsets.without(explained), note, Reason.RESET);
                explained.addAll(offsets);
            }
            default -> {}
        }
    }

    /** The stored state proves that these are finished, but their notes went with a broker. */
    private void addUnnoted(List<RangeNote> notes, OffsetSet open) {
        List<NoteGap> gaps = partition
                .evidence()
                .gapsSince(partition.evidence().horizonMillis())
                .sorted(Comparator.comparingLong(NoteGap::fromMillis))
                .toList();
        if (gaps.isEmpty()) {
            return;
        }
        NavigableMap<Long, Long> millisByEnd = new TreeMap<>();
        notes.forEach(note -> millisByEnd.merge(note.to(), note.firstMillis(), Math::min));
        var since = new OffsetSpan(firstUnfinished(notes, gaps.get(0)), Long.MAX_VALUE);
        for (OffsetSpan lost :
                OffsetSet.of(since).without(open).without(explained).spans()) {
            // They were finished no sooner than the records before them were handed out.
            long earliest = Math.max(
                    partition.storedMillis(lost.from()),
                    Optional.ofNullable(millisByEnd.floorEntry(lost.from()))
                            .map(Map.Entry::getValue)
                            .orElse(0L));
            NoteGap gap = gaps.stream()
                    .filter(each -> each.toMillis() >= earliest)
                    .findFirst()
                    .orElse(gaps.get(gaps.size() - 1));
            var note = RangeNote.of(
                    RangeEvent.ACCEPTED, 0, group, ClientIdentity.NONE, lost, Math.max(earliest, gap.fromMillis()));
            add(Kind.COMMITTED, OffsetSet.of(lost), note, Reason.READING);
            add(Kind.UNKNOWN, OffsetSet.of(lost), note, Reason.GAP);
        }
    }

    /** An offset from which on nothing was finished before the notes begin. Workers finish records in any order. */
    private static long firstUnfinished(List<RangeNote> notes, NoteGap firstGap) {
        long reached = notes.stream()
                .filter(note -> note.firstMillis() <= firstGap.fromMillis())
                .mapToLong(RangeNote::from)
                .max()
                .orElse(Long.MAX_VALUE);
        return notes.stream()
                .filter(note -> note.event() == RangeEvent.ACQUIRED && note.number() == 1)
                .mapToLong(RangeNote::from)
                .reduce(reached, Math::min);
    }

    private void addRemoved(OffsetSet offsets) {
        partition.addRemoved(group, offsets.without(explained));
        explained.addAll(offsets);
    }

    private void add(Kind kind, OffsetSet offsets, RangeNote cause, Reason reason) {
        offsets.spans()
                .forEach(span -> partition.add(new Verdict(
                        kind, group, span, cause.firstMillis(), cause.lastMillis(), reason, cause.client())));
    }
}
