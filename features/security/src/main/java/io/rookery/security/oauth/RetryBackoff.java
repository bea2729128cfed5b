package io.rookery.security.oauth;

/** The pauses between failed attempts, which double from the first to the longest. */
public record RetryBackoff(long firstMillis, long longestMillis) {
    /** Even settings of 0 must not make a broker call its issuer without a break. */
    private static final long SHORTEST_MILLIS = 100;

    long after(int failures) {
        double doubled = Math.max(firstMillis, SHORTEST_MILLIS) * Math.pow(2, failures - 1);
        return Math.max(SHORTEST_MILLIS, (long) Math.min(doubled, (double) longestMillis));
    }
}
