package io.rookery.runtime;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A sum that all event loops change and compare with a limit. Small changes gather in their thread's stripe, and only a
 * comparison that those could decide adds the stripes up. So it sees every change that has returned, as with one atomic
 * number, but far from the limit the loops write no common cache line. Any thread may use it.
 */
public final class StripedCounter {
    // 128 bytes, since processors fetch cache lines in pairs.
    private static final int STRIDE = 16;

    private final AtomicLongArray stripes = new AtomicLongArray((Stripes.COUNT + 1) * STRIDE);
    private final long step;
    private final double slack;
    private volatile long gathered;

    /** @param slack about how near a limit the sum may come before comparisons take a lock */
    public StripedCounter(long slack) {
        // Each stripe holds less than a step, and one more may be on its way out of a stripe.
        step = Math.max(1, slack / (Stripes.COUNT + 1));
        this.slack = (double) step * (Stripes.COUNT + 1);
    }

    /** For a sum that is mostly well below this limit. */
    public static StripedCounter forLimit(long limit) {
        return new StripedCounter(limit / 16);
    }

    public void add(long change) {
        int own = indexOf(Stripes.ownIndex());
        if (change != 0 && Math.abs(stripes.addAndGet(own, change)) >= step) {
            gather(own);
        }
    }

    public boolean isAbove(long limit) {
        return near(limit) > limit;
    }

    public boolean isBelow(long limit) {
        return near(limit) < limit;
    }

    public synchronized long sum() {
        long sum = gathered;
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            sum += stripes.get(indexOf(stripe));
        }
        return sum;
    }

    public synchronized void set(long sum) {
        for (int stripe = 0; stripe < Stripes.COUNT; stripe++) {
            stripes.set(indexOf(stripe), 0);
        }
        gathered = sum;
    }

    /** A value on the same side of the limit as the sum. */
    private long near(long limit) {
        long rough = gathered;
        return Math.abs((double) rough - limit) > slack ? rough : sum();
    }

    private synchronized void gather(int index) {
        long taken = stripes.getAndSet(index, 0);
        gathered = gathered + taken;
    }

    // Not from 0, where every access reads the array's length.
    private static int indexOf(int stripe) {
        return (stripe + 1) * STRIDE;
    }
}
