package io.rookery.runtime;

/** The only source of time. */
public interface Clock {
    /** Milliseconds since 1970, for timestamps. It can jump. */
    long wallMillis();

    /** Milliseconds since an arbitrary start, for deadlines and ages. It is never negative and never goes back. */
    long monotonicMillis();

    /** The same time, as finely as the clock can tell it. */
    default long monotonicNanos() {
        return monotonicMillis() * 1_000_000;
    }
}
