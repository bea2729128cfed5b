package io.rookery.replication.fetch;

import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.records.RecordExpiry;
import java.util.Collections;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/**
 * Stretches of one log in which no record is left for a consumer. One that cannot be moved past them asks for the same
 * offset again and again, and this spares it the search. Records stay expired, until the term or the settings change.
 */
final class ExpiredRuns {
    private static final int MAX_RUNS = 32;

    private final LeaderAndEpoch term;
    private final RecordExpiry expiry;
    // From each first offset to the one after the last. No two touch.
    private final TreeMap<Long, Long> runs = new TreeMap<>();

    ExpiredRuns(LeaderAndEpoch term, RecordExpiry expiry) {
        this.term = term;
        this.expiry = expiry;
    }

    boolean holdFor(LeaderAndEpoch currentTerm, RecordExpiry currentExpiry) {
        return term.equals(currentTerm) && expiry.equals(currentExpiry);
    }

    /** The first offset from this one on that is not known to be in a run. */
    synchronized long skip(long offset) {
        Map.Entry<Long, Long> run = runs.floorEntry(offset);
        return run == null ? offset : Math.max(offset, run.getValue());
    }

    synchronized void add(long fromOffset, long endOffset) {
        Map.Entry<Long, Long> before = runs.floorEntry(fromOffset);
        long from = before != null && before.getValue() >= fromOffset ? before.getKey() : fromOffset;
        long end = skip(endOffset);
        runs.subMap(from, true, end, true).clear();
        if (runs.size() == MAX_RUNS) {
            runs.remove(Collections.min(runs.entrySet(), Comparator.comparingLong(run -> run.getValue() - run.getKey()))
                    .getKey());
        }
        runs.put(from, end);
    }
}
