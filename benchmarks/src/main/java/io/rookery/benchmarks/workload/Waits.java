package io.rookery.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import java.util.NavigableMap;
import java.util.TreeMap;

/** How long a client's writes wait for their answers. Any thread may call it. */
final class Waits {
    private final NavigableMap<Long, Long> beganNanosByWrite = new TreeMap<>();
    private long writes;
    private long countedFromNanos = Long.MAX_VALUE;
    private long latestAnsweredNanos = Long.MIN_VALUE;
    private long longestNanos;

    /** Returns the write's number. */
    synchronized long begin(long nowNanos) {
        beganNanosByWrite.put(writes, nowNanos);
        return writes++;
    }

    synchronized void end(long write, long nowNanos) {
        long began = requireNonNull(beganNanosByWrite.remove(write));
        latestAnsweredNanos = Math.max(latestAnsweredNanos, began);
        if (nowNanos >= countedFromNanos) {
            longestNanos = Math.max(longestNanos, nowNanos - began);
        }
    }

    /** Writes that were answered before this are warm-up. */
    synchronized void countFrom(long nanos) {
        countedFromNanos = nanos;
    }

    /** Whether every write that began up to this time is answered, and a later one too. */
    synchronized boolean isPast(long nanos) {
        return latestAnsweredNanos > nanos
                && (beganNanosByWrite.isEmpty()
                        || beganNanosByWrite.firstEntry().getValue() > nanos);
    }

    synchronized double longestSeconds() {
        return longestNanos / 1e9;
    }
}
