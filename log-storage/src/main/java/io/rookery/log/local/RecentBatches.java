package io.rookery.log.local;

import io.rookery.log.LogRead;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.Records;
import io.rookery.runtime.Clock;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/**
 * A ring of the boundaries between the latest batches of the active segment, so that a read of the tail needs no
 * system call. It grows with the rate of appends, to cover a second or two of them.
 */
final class RecentBatches {
    private static final int FIRST_CAPACITY = 4;
    private static final int USUAL_CAPACITY = 64;
    private static final int MAX_CAPACITY = 32_768;
    private static final long LAP_MILLIS = 1_000;

    private final Segment segment;
    private final Clock clock;
    /** Each is an offset, less the segment's base, in the high half and a position in the low half. */
    private long[] boundaries = new long[FIRST_CAPACITY];

    private int next;
    private int count;
    private long lapStartMillis;

    RecentBatches(Segment segment, Clock clock) {
        this.segment = segment;
        this.clock = clock;
        noteEnd();
    }

    /** Adds the segment's present end as a boundary. */
    void noteEnd() {
        if (next == boundaries.length) {
            long nowMillis = clock.monotonicMillis();
            if (next < USUAL_CAPACITY || (next < MAX_CAPACITY && nowMillis - lapStartMillis < LAP_MILLIS)) {
                boundaries = Arrays.copyOf(boundaries, 2 * next);
            } else {
                next = 0;
                lapStartMillis = nowMillis;
            }
        }
        boundaries[next++] = (segment.endOffset() - segment.baseOffset()) << Integer.SIZE | segment.size();
        count = Math.max(count, next);
    }

    boolean covers(long offset) {
        return offset >= offsetAt(0);
    }

    /** The offset must be covered, and lie below the limit and the segment's end. */
    LogRead read(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch) throws IOException {
        int first = lastAtOrBelow(offset);
        int limit = lastAtOrBelow(limitOffset);
        int from = positionAt(first);
        int low = atLeastOneBatch ? Math.min(first + 1, limit) : first;
        int high = limit;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (positionAt(middle) - from <= maxBytes) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low == first
                ? new LogRead(Records.EMPTY, low < limit)
                : new LogRead(segment.slice(from, positionAt(low)), low < limit, List.of(), offsetAt(low));
    }

    private int lastAtOrBelow(long offset) {
        int low = 0;
        int high = count - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (offsetAt(middle) <= offset) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private long offsetAt(int index) {
        return segment.baseOffset() + (boundary(index) >>> Integer.SIZE);
    }

    private int positionAt(int index) {
        return (int) boundary(index);
    }

    /** Index 0 is the oldest. */
    private long boundary(int index) {
        return boundaries[(next - count + index) & (boundaries.length - 1)];
    }
}
