package io.rookery.log.cleaner;

/** Turns bytes of work into the pause that keeps their rate under a limit. */
final class CleanerThrottle {
    /** Time saved up while idle is capped, or a long rest would allow a long burst. */
    private static final long MAX_CREDIT_MILLIS = 100;

    private final double bytesPerMillisecond;
    private double paidUntilMillis;

    CleanerThrottle(double bytesPerSecond) {
        bytesPerMillisecond = Math.max(1, bytesPerSecond) / 1000;
    }

    long pauseMillisAfter(long bytes, long nowMillis) {
        paidUntilMillis =
                Math.max(paidUntilMillis, (double) (nowMillis - MAX_CREDIT_MILLIS)) + bytes / bytesPerMillisecond;
        return (long) Math.max(0, paidUntilMillis - nowMillis);
    }
}
