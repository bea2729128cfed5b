package io.rookery.queues.state;

/** Where an unfinished record stands. A finished one has no state, and so takes no memory. */
public enum RecordState {
    AVAILABLE,
    ACQUIRED,
    BACKING_OFF,
    /** A member has rejected it, and its dead letter is not yet written. */
    REJECTED,
    /** It has used up its deliveries, and its dead letter is not yet written. */
    EXHAUSTED;

    public boolean isArchiving() {
        return this == REJECTED || this == EXHAUSTED;
    }
}
