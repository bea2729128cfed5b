package io.rookery.security.quota;

/** The recent past over which use is measured: so many windows, each of this length. */
public record QuotaWindows(int count, long millis) {
    /** The shortest time that a rate is taken over, so that a client's first request does not look like a flood. */
    long leastSpanMillis() {
        return Math.max(1, count - 1) * millis;
    }
}
