package io.rookery.tracing.verdict;

import io.rookery.api.trace.RangeEvent;
import io.rookery.tracing.evidence.NoteGap;
import io.rookery.tracing.evidence.PartitionEvidence;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;

/** When a partition's start offset rose. The offset itself is the log's own word, so only a time can be missing. */
public final class LogRemovals {
    private final List<RangeNote> notes;
    private final long startOffset;
    private final long nowMillis;
    private final long notedOffset;
    private final long earlierMillis;

    /** The start's rise up to the noted offset has notes, unless it came before those that were read. */
    LogRemovals(PartitionEvidence evidence, long startOffset, long notedOffset, long nowMillis) {
        notes = evidence.notes().stream()
                .filter(note -> note.event() == RangeEvent.REMOVED)
                .sorted(Comparator.comparingLong(RangeNote::firstMillis))
                .toList();
        this.startOffset = startOffset;
        this.nowMillis = nowMillis;
        this.notedOffset = evidence.gaps().stream().anyMatch(gap -> gap.toMillis() == NoteGap.STILL) ? 0 : notedOffset;
        earlierMillis = evidence.horizonMillis() > 0
                ? evidence.horizonMillis() - 1
                : evidence.gaps().stream()
                        .filter(gap -> gap.fromMillis() == NoteGap.EVER)
                        .mapToLong(NoteGap::toMillis)
                        .reduce(nowMillis, Math::min);
    }

    long startOffset() {
        return startOffset;
    }

    long startOffsetAt(long millis) {
        return notes.stream()
                .filter(note -> note.firstMillis() > millis)
                .mapToLong(RangeNote::from)
                .reduce(startOffset, Math::min);
    }

    public OptionalLong millisOf(long offset) {
        return notes.stream()
                .filter(note -> note.covers(offset))
                .mapToLong(RangeNote::firstMillis)
                .findFirst();
    }

    /** Gives each part of the offsets with the time of its removal. Returns false if for some it could only say now. */
    boolean forEachRemoval(OffsetSet offsets, BiConsumer<OffsetSpan, Long> visitor) {
        OffsetSet left = OffsetSet.of(offsets.spans());
        for (RangeNote note : notes) {
            for (OffsetSpan part : left.within(note.spans().get(0))) {
                visitor.accept(part, note.firstMillis());
                left.remove(part);
            }
        }
        // A group that was abandoned long ago must not miss the same records anew in each audit.
        for (OffsetSpan part : left.within(new OffsetSpan(0, notedOffset))) {
            visitor.accept(part, earlierMillis);
            left.remove(part);
        }
        left.spans().forEach(part -> visitor.accept(part, nowMillis));
        return left.isEmpty();
    }
}
