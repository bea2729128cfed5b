package io.rookery.routing.delivery;

import java.util.function.IntSupplier;

/** Shares a fixed amount of heap among the routes of a broker's replicas, down to a floor for each. */
public record RouteMemory(IntSupplier hostedRoutes) {
    public long timerBufferBytes() {
        return share(32 << 20, 32 << 10, 8 << 20);
    }

    /** For the records that a step reads, and again for the timers that it takes. */
    int stepBytes() {
        return share(16 << 20, 32 << 10, 512 << 10);
    }

    private int share(int total, int least, int most) {
        return Math.max(least, Math.min(most, total / Math.max(1, hostedRoutes.getAsInt())));
    }
}
