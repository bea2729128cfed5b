package io.rookery.controller.state;

/** The states of one broker's copy of a partition. {@link ReplicaStateMachine} has the legal transitions. */
public enum ReplicaPhase {
    /** Its broker is alive, and has yet to be told to create it. */
    NEW,
    ONLINE,
    /** Its broker has registered anew. It may have lost data, so its old place in the ISR counts only as a last resort. */
    RETURNING,
    /** Its broker is shutting down. It leads only until another replica can, and joins no ISR. */
    LEAVING,
    /** Its broker is dead, or its log directory has failed. */
    OFFLINE,
    /** Its broker has been told to delete it. */
    DELETING,
    /** It is to be deleted, but its broker cannot do that now. */
    DELETION_DEFERRED,
    DELETED;

    /** Whether it may lead and be in the ISR without reservation. */
    public boolean isServing() {
        return this == NEW || this == ONLINE;
    }

    /** Whether its broker is there to be told who leads. */
    public boolean isRunning() {
        return isServing() || this == RETURNING || this == LEAVING;
    }
}
