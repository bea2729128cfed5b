package io.rookery.coordinator.format;

/**
 * How far a member has come towards its target. Nobody else may be given a partition that is in either set.
 *
 * @param previousEpoch the epoch that the member still believes in if it missed the last answer
 * @param revoking what it has been told to give up, and has not yet reported gone
 */
public record Holding(int epoch, int previousEpoch, Partitions assigned, Partitions revoking) {
    public static final Holding NONE = new Holding(0, 0, Partitions.NONE, Partitions.NONE);

    public Partitions all() {
        return assigned.plus(revoking);
    }
}
