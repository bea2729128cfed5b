package io.rookery.healing.scrub;

/**
 * Spreads a pass over its interval. Time earns bytes, and a segment may be begun whenever some are earned. It is then
 * read to its end, and the time to come pays for it.
 */
final class ScrubSchedule {
    private static final long MAX_TICK_MILLIS = 300_000;
    private static final int MIN_TICKS_PER_PASS = 10;

    private final long intervalMillis;
    private double earnedBytes;
    private long earnedAtMillis;

    ScrubSchedule(long intervalMillis, long aheadBytes, long wallMillis) {
        this.intervalMillis = intervalMillis;
        earnedBytes = (double) -aheadBytes;
        earnedAtMillis = wallMillis;
    }

    /** How often it is worth looking whether something is due. */
    static long tickMillis(long intervalMillis) {
        return Math.max(1, Math.min(MAX_TICK_MILLIS, intervalMillis / MIN_TICKS_PER_PASS));
    }

    void onTick(long totalBytes, long wallMillis) {
        double bytesPerMillisecond = (double) totalBytes / intervalMillis;
        double earned = earnedBytes + bytesPerMillisecond * Math.max(0, wallMillis - earnedAtMillis);
        // A broker that was down does not make up for it in a burst, nor does one wait for a topic that is gone.
        earnedBytes =
                Math.max((double) -totalBytes, Math.min(earned, 2 * bytesPerMillisecond * tickMillis(intervalMillis)));
        earnedAtMillis = wallMillis;
    }

    void spend(long bytes) {
        earnedBytes -= (double) bytes;
    }

    boolean isDue() {
        return earnedBytes > 0;
    }

    long aheadBytes() {
        return (long) Math.max(0, -earnedBytes);
    }
}
