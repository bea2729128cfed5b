package io.rookery.replication.follower;

/** Pauses that start at a few milliseconds, since most errors end as soon as both brokers know of a new term. */
final class Backoff {
    private static final long FIRST_MILLIS = 5;

    private final long maxMillis;
    private long lastMillis;

    Backoff(long maxMillis) {
        this.maxMillis = maxMillis;
    }

    long nextMillis() {
        lastMillis = Math.min(maxMillis, Math.max(FIRST_MILLIS, lastMillis * 2));
        return lastMillis;
    }

    /** True for just one pause of a run of failures, the first of full length: the time to tell the operator. */
    boolean isAboutToPeak() {
        return lastMillis < maxMillis && Math.max(FIRST_MILLIS, lastMillis * 2) >= maxMillis;
    }

    void reset() {
        lastMillis = 0;
    }
}
