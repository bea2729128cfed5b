package io.rookery.log.cleaner;

import java.util.concurrent.atomic.AtomicLong;

/** Counts the work of a broker's cleaners, also across a change of their settings. */
final class CleanerCounter {
    private final AtomicLong passes = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();

    void addBytes(long count) {
        bytes.addAndGet(count);
    }

    void addPass() {
        passes.incrementAndGet();
    }

    CleanerCounts with(long uncleanableLogs) {
        return new CleanerCounts(passes.get(), bytes.get(), uncleanableLogs);
    }
}
