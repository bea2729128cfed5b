package io.rookery.coordinator.classic;

import io.rookery.coordinator.membership.Membership;

/** Where a classic group stands. */
enum Phase {
    EMPTY(Membership.EMPTY),
    /** Waits for every member to join. */
    JOINING("PreparingRebalance"),
    /** Waits for the leader's assignment, and then for the log to hold it. */
    SYNCING("CompletingRebalance"),
    STABLE("Stable"),
    DISSOLVED("Dead");

    /** As clients and tools know it. */
    final String label;

    Phase(String label) {
        this.label = label;
    }
}
