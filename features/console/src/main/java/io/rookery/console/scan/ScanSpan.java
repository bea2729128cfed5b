package io.rookery.console.scan;

import io.rookery.console.survey.OffsetRange;

/**
 * The offsets of one partition that a scan has yet to read.
 *
 * @param high exclusive
 * @param window how many offsets the next step takes, if the scan goes back. A fetch reads only forwards
 * @param rank no record that is left in it has a lower one: see {@link ShownRecord}
 */
record ScanSpan(int partition, long low, long high, long window, long rank) {
    /** The rank before anything has been read. Like every rank, it is exact as a JavaScript number. */
    static final long UNREAD = -(1L << 53) + 1;

    long size() {
        return Math.max(0, high - low);
    }

    long fetchOffset(boolean goesBack) {
        return goesBack ? Math.max(low, high - window) : low;
    }

    ScanSpan between(long newLow, long newHigh) {
        return new ScanSpan(partition, newLow, newHigh, window, rank);
    }

    ScanSpan within(OffsetRange range) {
        return between(Math.max(low, range.start()), Math.min(high, range.end()));
    }
}
