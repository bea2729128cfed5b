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
        return monotonicNanos() / 1_000_000;
    }

    @Override
    public long monotonicNanos() {
        return System.nanoTime() - startNanos;
    }
}
