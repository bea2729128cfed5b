package io.rookery.tracing.audit;

import io.rookery.tracing.note.CountNote;
import io.rookery.tracing.note.OffsetSet;
import io.rookery.tracing.note.OffsetSpan;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Which offsets of a partition have a record that counts, as far as count notes tell. The first note of an offset wins. */
final class RecordCounts {
    /** The part of a note that no earlier one has. */
    record Piece(OffsetSpan span, CountNote note) {}

    private final NavigableMap<Long, Piece> pieces = new TreeMap<>();
    private final OffsetSet counted = new OffsetSet();
    private final OffsetSet plain = new OffsetSet();
    private final OffsetSet aborted = new OffsetSet();
    private final OffsetSet empty = new OffsetSet();

    /** Offsets from the valid end on were cut from the log, and now hold other records. */
    void add(CountNote note, long validEnd) {
        OffsetSpan valid = note.span().within(0, validEnd);
        addPlain(new OffsetSpan(note.plainOffset(), valid.to()));
        OffsetSet fresh = OffsetSet.of(valid).without(counted);
        fresh.spans().forEach(span -> pieces.put(span.from(), new Piece(span, note)));
        aborted.addAll(OffsetSet.of(note.aborted()).and(fresh));
        empty.addAll(OffsetSet.of(note.empty()).and(fresh));
        counted.addAll(fresh);
    }

    void addPlain(OffsetSpan span) {
        plain.add(span);
    }

    Collection<Piece> piecesFrom(long offset) {
        return pieces.tailMap(offset, true).values();
    }

    Optional<Piece> before(long offset) {
        return Optional.ofNullable(pieces.lowerEntry(offset)).map(Map.Entry::getValue);
    }

    Optional<Piece> after(long offset) {
        return Optional.ofNullable(pieces.ceilingEntry(offset)).map(Map.Entry::getValue);
    }

    /** Those whose time is not known. */
    OffsetSet withoutNote(OffsetSet offsets) {
        return offsets.without(counted);
    }

    /** Those that can only be counted as if each had a record. */
    OffsetSet unknown(OffsetSet offsets) {
        return offsets.without(counted).without(plain);
    }

    long stored(OffsetSpan span) {
        return span.size() - empty.sizeWithin(span);
    }

    long aborted(OffsetSpan span) {
        return aborted.sizeWithin(span);
    }

    /** Those that a group is meant to read. */
    long committed(OffsetSpan span) {
        return stored(span) - aborted(span);
    }

    /** Without the offsets at either end that have no such record. It must have one. */
    OffsetSpan trimmed(OffsetSpan span) {
        OffsetSet records = OffsetSet.of(span).without(empty).without(aborted);
        List<OffsetSpan> spans = records.spans();
        return new OffsetSpan(spans.get(0).from(), spans.get(spans.size() - 1).to());
    }
}
