package io.rookery.replication.read;

/**
 * What a {@link ReplicaReader} is to read. Start from {@link #committed} or {@link #uncommitted}.
 *
 * @param isCommitted whether it ends at the last stable offset, and not at the high watermark
 * @param maxBytes of stored batches; the first is read whatever its size
 * @param isForClient whether it queues with consumers' reads, and not with those of followers and coordinators
 */
public record ReadOptions(boolean isCommitted, int maxBytes, boolean keepsExpired, boolean isForClient) {
    /** Up to the last stable offset, without expired records, on the broker's own readers. */
    public static ReadOptions committed(int maxBytes) {
        return new ReadOptions(true, maxBytes, false, false);
    }

    /** The same, up to the high watermark. */
    public static ReadOptions uncommitted(int maxBytes) {
        return new ReadOptions(false, maxBytes, false, false);
    }

    public ReadOptions withExpired() {
        return new ReadOptions(isCommitted, maxBytes, true, isForClient);
    }

    /** For whatever a client has asked for, so that no client can hold up replication. */
    public ReadOptions forClient() {
        return new ReadOptions(isCommitted, maxBytes, keepsExpired, true);
    }
}
