package io.rookery.security.oauth;

/**
 * When a broker replaces its token.
 *
 * @param window the share of the token's life after which it does
 * @param jitter the most that is added to that share, so that the brokers do not all ask at once
 */
public record TokenRefreshPolicy(double window, double jitter, long minPeriodMillis, long bufferMillis) {
    private static final long SHORTEST_PAUSE_MILLIS = 1000;

    /** The chance is from 0 to 1. */
    long pauseMillis(long lifeMillis, double chance) {
        long pause = (long) (lifeMillis * Math.min(1, window + jitter * chance));
        if (minPeriodMillis + bufferMillis <= lifeMillis) {
            pause = Math.max(minPeriodMillis, Math.min(pause, lifeMillis - bufferMillis));
        }
        return Math.max(SHORTEST_PAUSE_MILLIS, pause);
    }
}
