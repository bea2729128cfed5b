package io.rookery.protocol.records;

/** Tells when a topic's records expire. It is pure, so all replicas agree, and any thread may call it. */
public interface RecordExpiry {
    long NEVER = Long.MAX_VALUE;

    /** The first wall time at which the cursor's record is expired, or {@link #NEVER}. Not for control records. */
    long expiryMillis(RecordCursor record);
}
