package io.rookery.routing.delivery;

import java.util.concurrent.atomic.AtomicLong;

/** What a broker's routes have done since it started. */
public record RouteCounts(AtomicLong copied, AtomicLong expired, AtomicLong abandonedSteps) {
    public RouteCounts() {
        this(new AtomicLong(), new AtomicLong(), new AtomicLong());
    }
}
