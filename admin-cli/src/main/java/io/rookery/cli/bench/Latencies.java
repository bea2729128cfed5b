package io.rookery.cli.bench;

import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** How late records reach some point. Any thread may record; one thread collects. */
final class Latencies {
    private static final int DIGITS = 3;

    private final Recorder recorder = new Recorder(DIGITS);
    private final Histogram measured = new Histogram(DIGITS);
    private long count;

    void record(long dueNanos) {
        recorder.recordValue(Math.max(0, System.nanoTime() - dueNanos));
    }

    /** What has been recorded since the last call. Unless it is warm-up, it joins {@link #measured}. */
    Histogram collect(boolean warmUp) {
        Histogram interval = recorder.getIntervalHistogram();
        count += interval.getTotalCount();
        if (!warmUp) {
            measured.add(interval);
        }
        return interval;
    }

    Histogram measured() {
        return measured;
    }

    /** Of all that has been collected, warm-up included. */
    long count() {
        return count;
    }
}
