package io.rookery.controller.state;

/** The states of a partition, and the legal moves between them. */
public enum PartitionPhase {
    /** Assigned to brokers, but with no stored state that this controller knows of. */
    NEW,
    /** It has a leader. */
    ONLINE,
    /** No replica that may lead is alive. */
    OFFLINE,
    /** Its replicas are being deleted. It never serves again. */
    DELETING;

    public boolean canMoveTo(PartitionPhase next) {
        return switch (this) {
            case NEW, ONLINE, OFFLINE -> next != NEW;
            case DELETING -> false;
        };
    }
}
