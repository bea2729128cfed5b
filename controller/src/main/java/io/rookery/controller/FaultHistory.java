package io.rookery.controller;

import io.rookery.runtime.Clock;
import java.util.Optional;

/** The faults that have kept this broker from being the controller. Any thread may use it. */
final class FaultHistory {
    private static final long FIRST_PAUSE_MILLIS = 1_000;
    private static final long LONGEST_PAUSE_MILLIS = 30_000;
    private static final long RECENT_MILLIS = 2 * LONGEST_PAUSE_MILLIS;

    private final Clock clock;
    private Optional<String> last = Optional.empty();
    private long lastAtMillis;
    private long pauseMillis;
    private long count;

    FaultHistory(Clock clock) {
        this.clock = clock;
    }

    /** Returns how long the broker is to stay out of elections, which doubles while faults follow one another. */
    synchronized long add(String fault) {
        pauseMillis = recent().isPresent() ? Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS) : FIRST_PAUSE_MILLIS;
        last = Optional.of(fault);
        lastAtMillis = clock.monotonicMillis();
        count++;
        return pauseMillis;
    }

    synchronized Optional<String> recent() {
        return last.filter(fault -> clock.monotonicMillis() - lastAtMillis < RECENT_MILLIS);
    }

    synchronized long count() {
        return count;
    }
}
