package io.rookery.healing.leader;

/** How long a broker must be well before it counts as recovered. Each relapse doubles it, so that swings die down. */
final class RecoveryTime {
    private static final int MAX_DOUBLINGS = 5;
    private static final long RELAPSE_MILLIS = 600_000;
    private static final long NEVER = Long.MIN_VALUE / 2;

    private final long firstMillis;
    private int doublings;
    private long recoveredMillis = NEVER;
    private long wellSinceMillis = NEVER;

    RecoveryTime(long firstMillis) {
        this.firstMillis = firstMillis;
    }

    void onImpaired(long nowMillis) {
        doublings = nowMillis - recoveredMillis < RELAPSE_MILLIS ? Math.min(MAX_DOUBLINGS, doublings + 1) : 0;
        wellSinceMillis = NEVER;
    }

    long millis() {
        return firstMillis << doublings;
    }

    /** Takes the outcome of a check, and returns whether the broker has now recovered. */
    boolean onCheck(boolean well, long nowMillis) {
        if (!well) {
            wellSinceMillis = NEVER;
            return false;
        }
        wellSinceMillis = wellSinceMillis == NEVER ? nowMillis : wellSinceMillis;
        if (nowMillis - wellSinceMillis < millis()) {
            return false;
        }
        recoveredMillis = nowMillis;
        return true;
    }
}
