package io.rookery.replication.follower;

/** Pauses that start at a few milliseconds, since most errors end as soon as both brokers know of a new term. */
final class FetchBackoff {
    private static final long FIRST_MILLIS = 5;

    private final long maxMillis;
    private long lastMillis;

    FetchBackoff(long maxMillis) {
        this.maxMillis = maxMillis;
    }

    long nextMillis() {
        lastMillis = Math.min(maxMillis, grown());
        return lastMillis;
    }

    /** True for just one pause of a run of failures, the first of full length: the time to tell the operator. */
    boolean isAboutToPeak() {
        return lastMillis < maxMillis && grown() >= maxMillis;
    }

    void reset() {
        lastMillis = 0;
    }

    // Writes wait for whatever part of a pause outlasts the error, so it stays a small part of the time already lost.
    private long grown() {
        return lastMillis + Math.max(FIRST_MILLIS, lastMillis / 4);
    }
}
