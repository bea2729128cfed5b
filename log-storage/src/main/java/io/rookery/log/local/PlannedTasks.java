package io.rookery.log.local;

import io.rookery.log.segment.Segment;

/** The background work that appends have already asked for, so that each is planned once. The append lock guards it. */
final class PlannedTasks {
    private boolean flush;
    private boolean indexWrite;
    private boolean idleCheck;

    // Each of these three returns whether the caller is the first, and must schedule the task.

    boolean planFlush() {
        boolean first = !flush;
        flush = true;
        return first;
    }

    boolean planIndexWrite(Segment active) {
        boolean first = !indexWrite && active.hasIndexChunk();
        indexWrite |= first;
        return first;
    }

    boolean planIdleCheck() {
        boolean first = !idleCheck;
        idleCheck = true;
        return first;
    }

    void clearFlush() {
        flush = false;
    }

    void clearIndexWrite() {
        indexWrite = false;
    }

    void clearIdleCheck() {
        idleCheck = false;
    }
}
