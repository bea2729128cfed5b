package io.rookery.healing.failure;

/** Why a neighbour is challenged. */
enum ChallengeReason {
    /** Nothing listens on its port, so its process has most likely ended. */
    REFUSES("refuses connections"),
    SILENT("does not answer probes"),
    /** It has answered a challenge since it last answered a probe, so the fault most likely lies in the link. */
    OUT_OF_REACH("is still out of reach");

    private static final int TIMEOUT_FACTOR = 4;
    private static final int PARTITIONS_PER_PAUSE_SECOND = 10_000;
    private static final int MAX_PAUSE_SECONDS = 5;

    private final String description;

    ChallengeReason(String description) {
        this.description = description;
    }

    String description() {
        return description;
    }

    /** A process that only pauses still accepts connections, so a refusal gets no more time in a large cluster. */
    long answerMillis(FailoverConfig config, long partitions) {
        // A full collection takes longer with every partition on the heap, and a false eviction costs more.
        long pauseMillis = Math.min(MAX_PAUSE_SECONDS, partitions / PARTITIONS_PER_PAUSE_SECOND) * 1000;
        return switch (this) {
            case REFUSES -> config.refusalMillis();
            case SILENT -> config.answerMillis() + pauseMillis;
            case OUT_OF_REACH -> (long) TIMEOUT_FACTOR * config.answerMillis() + pauseMillis;
        };
    }
}
