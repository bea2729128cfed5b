package io.rookery.queues.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rookery.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Knows which entry of the {@link StoredShareState} has which offsets, and which entries are out of date. So a write
 * is small however many records back off, and a healthy queue rewrites one entry and leaves no tombstones.
 */
final class StatePages {
    private static final int MAX_RANGES = 64;
    private static final int MIN_RANGES = 8;

    // Where each page begins. The last is the head, and 0 is always among them.
    private final NavigableSet<Long> starts = new TreeSet<>();
    private final NavigableSet<Long> stored;
    private final NavigableSet<Long> touched = new TreeSet<>();
    private long storedEndOffset;

    StatePages(StoredShareState state) {
        stored = new TreeSet<>(state.pages());
        starts.add(0L);
        starts.addAll(stored);
        starts.add(state.headFrom());
        storedEndOffset = state.head().endOffset();
    }

    void touch(long first, long last) {
        for (Long start = starts.floor(first); start != null && start <= last; start = starts.higher(start)) {
            touched.add(start);
        }
    }

    boolean isTouched() {
        return !touched.isEmpty();
    }

    StateChanges takeChanges(StoredShareState.Head head, UnfinishedRanges ranges, long wallLessMonotonic) {
        Map<Long, Bytes> puts = new TreeMap<>();
        List<Long> deletes = new ArrayList<>(0);
        touched.add(starts.last());
        // An acquisition touches nothing, and after a truncation it may lie below the head. Under the new end offset,
        // it would pass for finished.
        touch(storedEndOffset, head.endOffset());
        storedEndOffset = head.endOffset();
        // From the top down, since a page that has become small joins the one below it.
        for (Long from = touched.pollLast(); from != null; from = touched.pollLast()) {
            long end = requireNonNullElse(starts.higher(from), Long.MAX_VALUE);
            boolean isHead = end == Long.MAX_VALUE;
            List<RecordRange> content = storedForm(ranges.within(from, end - 1), wallLessMonotonic);
            boolean isSmall = from == 0 ? content.isEmpty() : content.size() < MIN_RANGES;
            if (isSmall && !isHead) {
                if (stored.remove(from)) {
                    deletes.add(from);
                }
                if (from > 0) {
                    starts.remove(from);
                    touched.add(requireNonNull(starts.lower(from)));
                }
                continue;
            }
            int parts = content.size() > MAX_RANGES ? content.size() / (MAX_RANGES / 2) : 1;
            for (int part = 0; part < parts; part++) {
                List<RecordRange> page =
                        content.subList(content.size() * part / parts, content.size() * (part + 1) / parts);
                long start = part == 0 ? from : page.get(0).first();
                starts.add(start);
                if (isHead && part == parts - 1) {
                    puts.put(StoredShareState.HEAD_KEY, StoredShareState.writeHead(head, start, page));
                } else {
                    stored.add(start);
                    puts.put(start, StoredShareState.writePage(start, page));
                }
            }
        }
        return new StateChanges(puts, deletes);
    }

    /** A delivery that a change of leader cuts short is not the record's fault, so it does not count. */
    private static List<RecordRange> storedForm(List<RecordRange> ranges, long wallLessMonotonic) {
        List<RecordRange> merged = new ArrayList<>(ranges.size());
        for (RecordRange live : ranges) {
            RecordRange range =
                    switch (live.state()) {
                        case ACQUIRED ->
                            RecordRange.of(live.first(), live.last(), RecordState.AVAILABLE, live.deliveries() - 1);
                        case BACKING_OFF -> live.until(live.deadlineMillis() + wallLessMonotonic);
                        default -> live;
                    };
            int last = merged.size() - 1;
            if (last >= 0 && merged.get(last).isContinuedBy(range)) {
                merged.set(last, range.spanning(merged.get(last).first(), range.last()));
            } else {
                merged.add(range);
            }
        }
        return merged;
    }
}
