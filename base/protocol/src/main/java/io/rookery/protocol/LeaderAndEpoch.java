package io.rookery.protocol;

/** Who leads a partition, and in which leader epoch. The time for which one such pair holds is called a term. */
public record LeaderAndEpoch(int leader, int epoch) {
    public static final int NO_LEADER = -1;
    /** In a request, it asks for no check of the epoch. */
    public static final int NO_EPOCH = -1;

    public static final LeaderAndEpoch UNKNOWN = new LeaderAndEpoch(NO_LEADER, NO_EPOCH);
}
