package io.rookery.healing.plan;

/** The bytes a second that producers write to a partition, and that consumers read from it. */
public record Traffic(long bytesIn, long bytesOut) {
    public static final Traffic NONE = new Traffic(0, 0);

    /** What the leader carries besides the bytes in, which every replica does: it serves consumers and followers. */
    public long ofLeading(int replicas) {
        return bytesOut + bytesIn * (replicas - 1);
    }
}
