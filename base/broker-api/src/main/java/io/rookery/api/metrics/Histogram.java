package io.rookery.api.metrics;

import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Durations, in fixed buckets. Any thread may use it. */
public final class Histogram {
    private static final double NANOS_PER_SECOND = 1e9;
    private static final double[] BOUNDS = {
        0.0001,
        0.00025,
        0.0005,
        0.001,
        0.0025,
        0.005,
        0.01,
        0.025,
        0.05,
        0.1,
        0.25,
        0.5,
        1,
        2.5,
        5,
        10,
        30,
        Double.POSITIVE_INFINITY
    };

    private final LongAdder[] buckets =
            Stream.generate(LongAdder::new).limit(BOUNDS.length).toArray(LongAdder[]::new);
    private final LongAdder nanos = new LongAdder();

    Histogram() {}

    void add(long durationNanos) {
        int bucket = 0;
        while (durationNanos / NANOS_PER_SECOND > BOUNDS[bucket]) {
            bucket++;
        }
        buckets[bucket].increment();
        nanos.add(durationNanos);
    }

    public double[] upperBoundsInSeconds() {
        return BOUNDS.clone();
    }

    /** Each duration is in one bucket only. */
    public long[] counts() {
        return Stream.of(buckets).mapToLong(LongAdder::sum).toArray();
    }

    public double sumInSeconds() {
        return nanos.sum() / NANOS_PER_SECOND;
    }
}
