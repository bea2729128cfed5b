package io.rookery.coordinator.classic;

import io.rookery.coordinator.membership.GroupMembership;

/** Where a classic group stands. */
enum ClassicGroupState {
    EMPTY(GroupMembership.EMPTY),
    /** Waits for every member to join. */
    PREPARING_REBALANCE("PreparingRebalance"),
    /** Waits for the leader's assignment, and then for the log to hold it. */
    COMPLETING_REBALANCE("CompletingRebalance"),
    STABLE("Stable"),
    DEAD("Dead");

    /** As clients and tools know it. */
    final String label;

    ClassicGroupState(String label) {
        this.label = label;
    }
}
