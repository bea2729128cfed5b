package io.rookery.queues.state;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Disjoint ranges by offset, with an index and a count for each state. Neighbours that are alike become one. */
final class UnfinishedRanges {
    private static final Comparator<RecordRange> BY_OFFSET = (one, other) -> Long.compare(one.first(), other.first());
    private static final Comparator<RecordRange> BY_DEADLINE =
            (one, other) -> one.deadlineMillis() == other.deadlineMillis()
                    ? Long.compare(one.first(), other.first())
                    : Long.compare(one.deadlineMillis(), other.deadlineMillis());

    /** The ranges in one state. */
    static final class Index {
        private final NavigableSet<RecordRange> ranges;
        private long records;

        private Index(Comparator<RecordRange> order) {
            ranges = new TreeSet<>(order);
        }

        long records() {
            return records;
        }

        Collection<RecordRange> ranges() {
            return ranges;
        }

        @Nullable
        RecordRange first() {
            return ranges.isEmpty() ? null : ranges.first();
        }

        /** Only for an index by offset: the first range that reaches the offset. */
        @Nullable
        RecordRange reaching(long offset) {
            if (ranges.isEmpty()) {
                return null;
            }
            RecordRange probe = RecordRange.of(offset, offset, RecordState.AVAILABLE, 0);
            RecordRange before = ranges.floor(probe);
            return before != null && before.last() >= offset ? before : ranges.higher(probe);
        }
    }

    final Index available = new Index(BY_OFFSET);
    final Index acquired = new Index(BY_DEADLINE);
    final Index backingOff = new Index(BY_DEADLINE);
    final Index archiving = new Index(BY_OFFSET);

    private final TreeMap<Long, RecordRange> all = new TreeMap<>();
    private final Map<String, Integer> rangesByMember = new HashMap<>();

    int count() {
        return all.size();
    }

    long firstOffset(long ifNone) {
        return all.isEmpty() ? ifNone : all.firstKey();
    }

    boolean isAnyHeldBy(String member) {
        return rangesByMember.containsKey(member);
    }

    /** What lies between two offsets, both included, cut to fit. */
    List<RecordRange> within(long from, long to) {
        List<RecordRange> found = new ArrayList<>();
        for (RecordRange range : overlapping(from, to)) {
            found.add(range.within(from, to));
        }
        return found;
    }

    /** Replaces whatever state these offsets had. */
    void put(RecordRange range) {
        clear(range.first(), range.last());
        long first = range.first();
        long last = range.last();
        Map.Entry<Long, RecordRange> before = all.lowerEntry(first);
        if (before != null && before.getValue().isContinuedBy(range)) {
            first = before.getKey();
            remove(before.getValue());
        }
        RecordRange after = all.get(last + 1);
        if (after != null && range.isContinuedBy(after)) {
            last = after.last();
            remove(after);
        }
        add(range.spanning(first, last));
    }

    void clear(long from, long to) {
        for (RecordRange range : overlapping(from, to)) {
            remove(range);
            if (range.first() < from) {
                add(range.spanning(range.first(), from - 1));
            }
            if (range.last() > to) {
                add(range.spanning(to + 1, range.last()));
            }
        }
    }

    private List<RecordRange> overlapping(long from, long to) {
        List<RecordRange> found = new ArrayList<>(2);
        Map.Entry<Long, RecordRange> entry = all.floorEntry(from);
        if (entry == null || entry.getValue().last() < from) {
            entry = all.higherEntry(from);
        }
        while (entry != null && entry.getKey() <= to) {
            found.add(entry.getValue());
            entry = entry.getValue().last() >= to ? null : all.higherEntry(entry.getKey());
        }
        return found;
    }

    private void add(RecordRange range) {
        all.put(range.first(), range);
        Index index = indexOf(range);
        index.ranges.add(range);
        index.records += range.size();
        if (range.state() == RecordState.ACQUIRED) {
            rangesByMember.merge(range.member(), 1, Integer::sum);
        }
    }

    private void remove(RecordRange range) {
        all.remove(range.first());
        Index index = indexOf(range);
        index.ranges.remove(range);
        index.records -= range.size();
        if (range.state() == RecordState.ACQUIRED) {
            rangesByMember.computeIfPresent(range.member(), (member, count) -> count == 1 ? null : count - 1);
        }
    }

    private Index indexOf(RecordRange range) {
        return switch (range.state()) {
            case AVAILABLE -> available;
            case ACQUIRED -> acquired;
            case BACKING_OFF -> backingOff;
            case REJECTED, EXHAUSTED -> archiving;
        };
    }
}
