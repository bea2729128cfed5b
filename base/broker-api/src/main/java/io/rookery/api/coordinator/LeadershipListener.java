package io.rookery.api.coordinator;

/** How a coordinator hears which partitions of its topic this broker leads. News from a past epoch is ignored. */
public interface LeadershipListener {
    void elected(int partition, int leaderEpoch);

    /** The epoch is that of the next leader, or negative if unknown. */
    void resigned(int partition, int leaderEpoch);
}
