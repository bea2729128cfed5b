package io.rookery.broker.failover;

/** Why a neighbour is challenged. */
enum Suspicion {
    /** Nothing listens on its port, so its process has most likely ended. */
    REFUSES("refuses connections"),
    SILENT("does not answer probes"),
    /** It has answered a challenge since it last answered a probe, so the fault most likely lies in the link. */
    OUT_OF_REACH("is still out of reach");

    private static final int BENEFIT_OF_THE_DOUBT = 4;

    private final String description;

    Suspicion(String description) {
        this.description = description;
    }

    String description() {
        return description;
    }

    long answerMillis(FailoverConfig config) {
        return switch (this) {
            case REFUSES -> config.refusalMillis();
            case SILENT -> config.answerMillis();
            case OUT_OF_REACH -> (long) BENEFIT_OF_THE_DOUBT * config.answerMillis();
        };
    }
}
