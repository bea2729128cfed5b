package io.rookery.routing.delivery;

import io.rookery.runtime.Clock;

/** Why a route is held up, and since when. It outlasts the attempts. */
final class RouteTrouble {
    // A wait is normal until it has lasted this long.
    private static final long PATIENCE_MILLIS = 2000;

    private final Clock clock;
    private String failure = "";
    private String wait = "";
    private long sinceMillis;
    private int failures;
    private boolean wasRefused;

    RouteTrouble(Clock clock) {
        this.clock = clock;
    }

    void onFailure(String message, boolean isRefusal) {
        begin();
        failure = message;
        failures++;
        wasRefused |= isRefusal;
    }

    void onWait(String message) {
        begin();
        wait = message;
    }

    /** The route has delivered something, or has nothing to do. */
    void clear() {
        failure = "";
        wait = "";
        failures = 0;
        wasRefused = false;
    }

    int failures() {
        return failures;
    }

    /** Whether the target has refused a record since the route last got on. */
    boolean wasRefused() {
        return wasRefused;
    }

    /** Empty if there is none. */
    String message() {
        return !failure.isEmpty() || millis() < PATIENCE_MILLIS ? failure : wait;
    }

    long millis() {
        return failure.isEmpty() && wait.isEmpty() ? 0 : clock.monotonicMillis() - sinceMillis;
    }

    private void begin() {
        if (failure.isEmpty() && wait.isEmpty()) {
            sinceMillis = clock.monotonicMillis();
        }
    }
}
