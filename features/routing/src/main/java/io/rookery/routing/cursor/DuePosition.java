package io.rookery.routing.cursor;

/** A place in the order in which a partition's records are due: by time, and by offset within one millisecond. */
public record DuePosition(long dueMillis, long offset) implements Comparable<DuePosition> {
    /** After all records that have no delay, and before all others. */
    public static final DuePosition UNDELAYED = endOf(0);

    /** After all records that are due by this time. */
    public static DuePosition endOf(long millis) {
        return new DuePosition(Math.max(0, millis), Long.MAX_VALUE);
    }

    public boolean isAfter(DuePosition other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(DuePosition other) {
        return dueMillis != other.dueMillis
                ? Long.compare(dueMillis, other.dueMillis)
                : Long.compare(offset, other.offset);
    }
}
