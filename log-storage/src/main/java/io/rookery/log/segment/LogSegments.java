package io.rookery.log.segment;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A log's segments at one moment, oldest first. There is always at least one, and the last takes the appends. */
public record LogSegments(List<Segment> all) {
    public LogSegments {
        all = List.copyOf(all);
    }

    public int count() {
        return all.size();
    }

    public long bytes() {
        return all.stream().mapToLong(Segment::size).sum();
    }

    public Segment get(int index) {
        return all.get(index);
    }

    public Segment active() {
        return all.get(all.size() - 1);
    }

    /** The last segment that starts at or below the offset, or else the first. */
    public int indexOf(long offset) {
        int low = 0;
        int high = all.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (all.get(middle).baseOffset() <= offset) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    /** Where the offsets of one of them end, in a log that ends at this offset. */
    public long endOf(Segment segment, long logEndOffset) {
        return segment == active()
                ? logEndOffset
                : all.get(indexOf(segment.baseOffset()) + 1).baseOffset();
    }

    /** The segments from the one that holds the offset. */
    public List<Segment> from(long offset) {
        return all.subList(indexOf(offset), all.size());
    }

    /** The aborted transactions that overlap the offsets from one up to another, which must be stable. */
    public List<AbortedTransaction> abortsIn(long from, long to) throws IOException {
        List<AbortedTransaction> found = new ArrayList<>();
        for (Segment segment : from(from)) {
            if (!segment.aborts().collect(from, to, found)) {
                break;
            }
        }
        return found;
    }

    public LogSegments plus(Segment next) {
        return new LogSegments(Stream.concat(all.stream(), Stream.of(next)).toList());
    }
}
