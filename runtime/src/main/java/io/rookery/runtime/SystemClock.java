package io.rookery.runtime;

/** The machine's time. */
public final class SystemClock implements Clock {
    private final long startNanos = System.nanoTime();

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public long monotonicMillis() {
        return (System.nanoTime() - startNanos) / 1_000_000;
    }
}
