package io.rookery.protocol;

/** When a leader puts an acks=all write on its disk before it answers. */
public enum FlushBeforeAck {
    /** While it is the only member of the ISR, so that no other machine is known to have the write. */
    ALONE,
    /** For replicas that share a machine, and lose their power together. */
    ALWAYS,
    NEVER;

    public boolean appliesTo(int isrSize) {
        return this == ALWAYS || (this == ALONE && isrSize == 1);
    }
}
