package io.rookery.log;

/** Offsets whose records a replica cannot read. The end is exclusive. */
public record DamagedRange(long from, long to) {
    public boolean contains(long offset) {
        return from <= offset && offset < to;
    }

    @Override
    public String toString() {
        return from + 1 == to ? "offset " + from : "offsets " + from + " to " + (to - 1);
    }
}
