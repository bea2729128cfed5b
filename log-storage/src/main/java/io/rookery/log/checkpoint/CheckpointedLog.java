package io.rookery.log.checkpoint;

/** A log, as its directory's checkpoints see it. */
public interface CheckpointedLog {
    /** Takes no lock. */
    long offsetFor(OffsetCheckpoint checkpoint);
}
