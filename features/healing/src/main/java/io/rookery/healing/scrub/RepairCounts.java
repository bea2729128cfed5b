package io.rookery.healing.scrub;

import java.util.concurrent.atomic.AtomicLong;

/** What repairs have done since the broker started. */
final class RepairCounts {
    private final AtomicLong segmentsMended = new AtomicLong();
    private final AtomicLong rangesSkipped = new AtomicLong();

    void onSegmentMended() {
        segmentsMended.incrementAndGet();
    }

    void onRangeSkipped() {
        rangesSkipped.incrementAndGet();
    }

    long segmentsMended() {
        return segmentsMended.get();
    }

    long rangesSkipped() {
        return rangesSkipped.get();
    }
}
