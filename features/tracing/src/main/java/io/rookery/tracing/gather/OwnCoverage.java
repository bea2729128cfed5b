package io.rookery.tracing.gather;

import io.rookery.runtime.Clock;
import io.rookery.tracing.note.CoverageNote;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Keeps track of the times for which this broker can say that no note is missing. Any thread may call it. */
final class OwnCoverage {
    private static final int MAX_REMEMBERED = 256;

    private final int brokerId;
    private final Clock clock;
    private final Map<Integer, Long> awaySince = new LinkedHashMap<>();
    private final Deque<CoverageNote> absences = new ArrayDeque<>();
    private volatile boolean hasMissed;
    private long sinceMillis;

    OwnCoverage(int brokerId, Clock clock) {
        this.brokerId = brokerId;
        this.clock = clock;
        sinceMillis = clock.wallMillis();
    }

    /** A note was not taken, or will never be written. */
    void miss() {
        // Event loops call this for each request while the trace is off, and only read a shared field.
        if (!hasMissed) {
            hasMissed = true;
        }
    }

    /** Notes are taken again. */
    void resume() {
        if (hasMissed) {
            synchronized (this) {
                hasMissed = false;
                sinceMillis = clock.wallMillis();
            }
        }
    }

    /** Returns whether a broker has left or come back. */
    synchronized boolean onBrokers(Set<Integer> before, Set<Integer> after) {
        long now = clock.wallMillis();
        boolean changed = false;
        for (int broker : new TreeSet<>(before)) {
            if (!after.contains(broker) && broker != brokerId && awaySince.size() < MAX_REMEMBERED) {
                awaySince.put(broker, now);
                changed = true;
            }
        }
        for (int broker : new TreeSet<>(after)) {
            Long since = awaySince.remove(broker);
            if (since != null) {
                if (absences.size() == MAX_REMEMBERED) {
                    absences.removeFirst();
                }
                absences.add(new CoverageNote(broker, CoverageNote.Kind.AWAY, since, now));
                changed = true;
            }
        }
        return changed;
    }

    /** Holds once all notes up to that time are written. */
    synchronized List<CoverageNote> upTo(long millis, CoverageNote.Kind kind) {
        List<CoverageNote> notes = new ArrayList<>(absences);
        awaySince.forEach(
                (broker, since) -> notes.add(new CoverageNote(broker, CoverageNote.Kind.AWAY, since, millis)));
        if (!hasMissed && sinceMillis <= millis) {
            notes.add(new CoverageNote(brokerId, kind, sinceMillis, millis));
        }
        return notes;
    }

    /** These are on their way to every partition. */
    synchronized void forgetAbsences(List<CoverageNote> told) {
        absences.removeAll(told);
    }
}
