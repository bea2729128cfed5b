package io.rookery.tracing.gather;

import io.rookery.api.trace.ClientIdentity;
import io.rookery.api.trace.RangeEvent;
import io.rookery.tracing.note.OffsetSpan;
import io.rookery.tracing.note.RangeNote;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A note that still grows. */
final class OpenNote {
    /** More than so many spans in one interval are kept only as their outer bounds, or go in another note. */
    static final int MAX_SPANS = 256;

    final NoteSubject subject;
    RangeEvent event;
    ClientIdentity client = ClientIdentity.NONE;
    long number;
    int leaderEpoch = -1;

    /** Where a connection's last fetch ended. It outlasts the interval. */
    long position = -1;

    /** How many notes of this subject the interval has had. */
    int begun;

    // The starts and ends of the spans in turn, in rising order.
    private long[] bounds = new long[2];
    private int used;
    private boolean isExact;
    private long firstMillis;
    private long lastMillis;

    OpenNote(NoteSubject subject) {
        this.subject = subject;
        event = subject.event;
    }

    boolean isEmpty() {
        return used == 0;
    }

    boolean isFull() {
        return used == 2 * MAX_SPANS;
    }

    long from() {
        return bounds[0];
    }

    long to() {
        return bounds[used - 1];
    }

    void begin(long from, long to, long millis) {
        bounds[0] = from;
        bounds[1] = to;
        used = 2;
        isExact = true;
        firstMillis = millis;
        lastMillis = millis;
        begun++;
    }

    /** Adds offsets anywhere. Those that follow on the last ones cost a few writes. */
    void add(long from, long to, long millis) {
        int after = used;
        while (after > 0 && bounds[after - 2] > to) {
            after -= 2;
        }
        int first = after;
        while (first > 0 && bounds[first - 1] >= from) {
            first -= 2;
        }
        if (!isExact || (first == after && isFull())) {
            widen(from, to, millis);
            return;
        }
        long start = first < after ? Math.min(from, bounds[first]) : from;
        long end = first < after ? Math.max(to, bounds[after - 1]) : to;
        if (first == after && used == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * used);
        }
        System.arraycopy(bounds, after, bounds, first + 2, used - after);
        used += first + 2 - after;
        bounds[first] = start;
        bounds[first + 1] = end;
        lastMillis = millis;
    }

    /** Keeps only the outer bounds. */
    void widen(long from, long to, long millis) {
        isExact &= used == 2 && from == to();
        long end = Math.max(to, to());
        bounds[0] = Math.min(from, from());
        bounds[1] = end;
        used = 2;
        lastMillis = millis;
    }

    /** Leaves it empty. */
    RangeNote close() {
        List<OffsetSpan> spans = new ArrayList<>(used / 2);
        for (int at = 0; at < used; at += 2) {
            spans.add(new OffsetSpan(bounds[at], bounds[at + 1]));
        }
        used = 0;
        return new RangeNote(
                event,
                subject.partition,
                subject.group,
                client,
                spans,
                isExact,
                firstMillis,
                lastMillis,
                number,
                leaderEpoch,
                subject.detail);
    }
}
