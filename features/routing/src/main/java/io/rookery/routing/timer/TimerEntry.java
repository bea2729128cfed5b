package io.rookery.routing.timer;

import io.rookery.routing.cursor.DuePosition;

/** A record that waits. A small one is carried along, so that its delivery needs no read of the log. */
public final class TimerEntry {
    public static final int MAX_CARRIED_BYTES = 1500;

    private static final byte[] NOT_CARRIED = {};
    // The entry, its position, its array and its places in the buffer's two trees.
    private static final int OVERHEAD_BYTES = 160;

    private final DuePosition position;
    private final int recordBytes;
    private final byte[] content;

    TimerEntry(DuePosition position, int recordBytes, byte[] content) {
        this.position = position;
        this.recordBytes = recordBytes;
        this.content = content;
    }

    /** Keeps the array, if it is small enough. */
    public static TimerEntry of(DuePosition position, byte[] record) {
        return new TimerEntry(position, record.length, isCarried(record.length) ? record : NOT_CARRIED);
    }

    static boolean isCarried(int recordBytes) {
        return recordBytes <= MAX_CARRIED_BYTES;
    }

    public DuePosition position() {
        return position;
    }

    public long offset() {
        return position.offset();
    }

    public int recordBytes() {
        return recordBytes;
    }

    public boolean carriesRecord() {
        return isCarried(recordBytes);
    }

    /** Empty unless the record is carried. It is not to be changed. */
    public byte[] content() {
        return content;
    }

    int heapBytes() {
        return OVERHEAD_BYTES + content.length;
    }
}
