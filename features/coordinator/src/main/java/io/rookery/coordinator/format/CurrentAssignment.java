package io.rookery.coordinator.format;

/**
 * How far a member has come towards its target. Nobody else may be given a partition that is in either set.
 *
 * @param previousEpoch the epoch that the member still believes in if it missed the last answer
 * @param revoking what it has been told to give up, and has not yet reported gone
 */
public record CurrentAssignment(int epoch, int previousEpoch, PartitionSet assigned, PartitionSet revoking) {
    public static final CurrentAssignment NONE = new CurrentAssignment(0, 0, PartitionSet.NONE, PartitionSet.NONE);

    public PartitionSet all() {
        return assigned.plus(revoking);
    }
}
