package io.rookery.replication.read;

import io.rookery.protocol.records.RecordBatch;

/** One whole batch of a {@link ReplicaRead}, and what its records count as. */
public record ReadBatch(RecordBatch batch, Kind kind) {
    /** What a batch is to a reader. */
    public enum Kind {
        /** Outside any transaction, or in one that has committed. */
        COMMITTED,
        /** In a transaction, and in a read of uncommitted records, which does not look for the outcome. */
        UNDECIDED,
        ABORTED,
        /** A transaction's marker. */
        CONTROL
    }

    /** Whether a consumer with the read's isolation level would be handed its records. */
    public boolean isVisible() {
        return kind == Kind.COMMITTED || kind == Kind.UNDECIDED;
    }
}
