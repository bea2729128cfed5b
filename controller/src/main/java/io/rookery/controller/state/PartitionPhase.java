package io.rookery.controller.state;

/** The states of a partition. {@link PartitionStateMachine} has the legal transitions. */
public enum PartitionPhase {
    /** Assigned to brokers, but with no stored state that this controller knows of. */
    NEW,
    /** It has a leader. */
    ONLINE,
    /** No replica that may lead is alive. */
    OFFLINE,
    /** Its replicas are being deleted. It never serves again. */
    DELETING
}
