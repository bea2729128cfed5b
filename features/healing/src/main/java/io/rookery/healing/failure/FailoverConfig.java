package io.rookery.healing.failure;

/**
 * How patient a broker is with its neighbours: the {@code rookery.failover} settings.
 *
 * @param listener the listener on which they are probed
 */
public record FailoverConfig(
        int brokerId, String listener, int silenceMillis, int refusalMillis, int maxEvictionsPerMinute) {
    /** The rounds of probes without an answer after which a neighbour is challenged. */
    static final int SUSPICIOUS_ROUNDS = 2;

    private static final int ROUNDS_OF_SILENCE = 6;

    int roundMillis() {
        return silenceMillis / ROUNDS_OF_SILENCE;
    }

    /** The least time that this broker leaves a neighbour to answer a challenge, and asks for itself. */
    public int noticeMillis() {
        return Math.min(refusalMillis, answerMillis());
    }

    /** The part of the silence that is left for answering a challenge. */
    public int answerMillis() {
        return silenceMillis - SUSPICIOUS_ROUNDS * roundMillis();
    }
}
