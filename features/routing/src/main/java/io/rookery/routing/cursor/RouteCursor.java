package io.rookery.routing.cursor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says exactly which records of a partition a route is done with, in a few numbers however many wait.
 *
 * <p>As a rule it has one mark. A leader whose clock is behind the watermark adds a second, so that a new record does
 * not count as due because of an earlier leader's clock. The two become one when its clock has caught up.
 *
 * @param marks with rising scan offsets and falling watermarks
 * @param owedOffset the route is done with everything below it
 * @param epoch the leader epoch of the record before the scan offset, by which a truncation is noticed
 * @param copiedAhead offsets that an abandoned step has delivered, and that the marks do not cover yet
 */
public record RouteCursor(List<Mark> marks, long owedOffset, int epoch, Set<Long> copiedAhead) {
    /** Covers the records below the scan offset that are due up to the watermark. */
    public record Mark(long scanOffset, DuePosition watermark) {
        boolean includes(Mark other) {
            return scanOffset >= other.scanOffset && !other.watermark.isAfter(watermark);
        }
    }

    public static RouteCursor startingAt(long offset, int epoch) {
        return new RouteCursor(List.of(new Mark(offset, DuePosition.UNDELAYED)), offset, epoch, Set.of());
    }

    /** The first offset that the route has not read. */
    public long scanOffset() {
        return marks.get(marks.size() - 1).scanOffset();
    }

    /** The watermark that holds for all that has been read. */
    public DuePosition watermark() {
        return marks.get(marks.size() - 1).watermark();
    }

    /** The highest watermark that holds for all records below an offset, which must not exceed the scan offset. */
    public DuePosition watermarkBelow(long offset) {
        for (Mark mark : marks) {
            if (mark.scanOffset() >= offset) {
                return mark.watermark();
            }
        }
        throw new IllegalArgumentException("Offset " + offset + " has not been read: " + this);
    }

    public boolean covers(DuePosition record) {
        if (record.offset() < owedOffset) {
            return true;
        }
        for (Mark mark : marks) {
            if (record.offset() < mark.scanOffset() && !record.isAfter(mark.watermark())) {
                return true;
            }
        }
        return false;
    }

    /** Covers what this cursor does, and what the mark does, whose scan offset must not be lower. */
    public RouteCursor advancedTo(Mark mark, int epochBeforeIt) {
        return new RouteCursor(withMark(marks, mark), owedOffset, epochBeforeIt, copiedAhead);
    }

    /** Also done with everything below the offset, read or not. */
    public RouteCursor owingFrom(long offset) {
        if (offset <= owedOffset) {
            return this;
        }
        List<Mark> needed =
                marks.stream().filter(mark -> mark.scanOffset() > offset).toList();
        return new RouteCursor(
                needed.isEmpty() ? List.of(new Mark(offset, watermark())) : needed,
                offset,
                epoch,
                select(copiedAhead.stream().filter(copied -> copied >= offset)));
    }

    /** For a log that has lost the records from this offset on, and may have others there by now. */
    public RouteCursor truncatedTo(long offset, int epochBeforeIt) {
        Set<Long> surviving = select(copiedAhead.stream().filter(copied -> copied < offset));
        if (offset >= scanOffset()) {
            return new RouteCursor(marks, owedOffset, epoch, surviving);
        }
        List<Mark> cut = List.of();
        for (Mark mark : marks) {
            cut = withMark(cut, new Mark(Math.min(mark.scanOffset(), offset), mark.watermark()));
        }
        return new RouteCursor(cut, Math.min(owedOffset, offset), epochBeforeIt, surviving);
    }

    public RouteCursor withCopiedAhead(Collection<Long> offsets) {
        return new RouteCursor(marks, owedOffset, epoch, Set.copyOf(offsets));
    }

    private static List<Mark> withMark(List<Mark> marks, Mark added) {
        List<Mark> result = new ArrayList<>();
        for (Mark mark : marks) {
            if (mark.includes(added)) {
                return marks;
            }
            if (!added.includes(mark)) {
                result.add(mark);
            }
        }
        result.add(added);
        return List.copyOf(result);
    }

    private static Set<Long> select(Stream<Long> offsets) {
        return offsets.collect(Collectors.toUnmodifiableSet());
    }
}
