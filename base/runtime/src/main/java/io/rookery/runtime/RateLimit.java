package io.rookery.runtime;

/**
 * Bytes a second, shared by any number of threads. A user reserves what has accrued, and settles once it knows what it
 * used. It may use more, since a batch cannot be split: the debt then keeps everyone waiting.
 */
public final class RateLimit {
    public static final long NONE = Long.MAX_VALUE;

    // The most that accrues: enough to ride out a slow round trip, too little for a burst.
    private static final int CAPACITY_MILLIS = 200;
    // The least that is handed out, so that work is done in a few large steps.
    private static final int PORTION_MILLIS = 50;

    private final Clock clock;
    private volatile long bytesPerSecond = NONE;
    private double balance;
    private long accruedAtMillis;

    public RateLimit(Clock clock) {
        this.clock = clock;
    }

    public boolean isSet() {
        return bytesPerSecond != NONE;
    }

    public synchronized void set(long rate) {
        accrue();
        balance = isSet() && rate != NONE ? balance : 0;
        bytesPerSecond = rate;
    }

    /** 0 if the caller must wait. */
    public synchronized long reserve() {
        if (!isSet()) {
            return Integer.MAX_VALUE;
        }
        long reserved = waitMillis() == 0 ? (long) balance : 0;
        balance -= reserved;
        return reserved;
    }

    public synchronized void settle(long reserved, long used) {
        accrue();
        balance += reserved - used;
    }

    public synchronized boolean isOverdrawn() {
        accrue();
        return isSet() && balance < 0;
    }

    /** How long until something can be reserved, if nobody else does and the rate stays. */
    public synchronized long waitMillis() {
        accrue();
        double missing = bytesIn(PORTION_MILLIS) - balance;
        return isSet() && missing > 0
                ? (long) Math.min(Integer.MAX_VALUE, Math.ceil(missing * 1000 / bytesPerSecond))
                : 0;
    }

    private void accrue() {
        long nowMillis = clock.monotonicMillis();
        double accrued = bytesPerSecond / 1000.0 * (nowMillis - accruedAtMillis);
        balance = Math.min(bytesPerSecond == 0 ? 0 : bytesIn(CAPACITY_MILLIS), balance + accrued);
        accruedAtMillis = nowMillis;
    }

    private double bytesIn(int millis) {
        return Math.max(1, bytesPerSecond / 1000.0 * millis);
    }
}
