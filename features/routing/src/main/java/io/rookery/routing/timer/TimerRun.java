package io.rookery.routing.timer;

import io.rookery.routing.cursor.DuePosition;
import io.rookery.routing.cursor.RouteCursor;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * A file of timers in due order, which never changes. Its blocks have one size, so a search needs no index in memory. A
 * table follows them, with the lowest offset in each block and those after it.
 *
 * @param endOffset its records lie below it, and at or above that of the run before
 * @param middle the first entry of the middle block
 */
record TimerRun(long number, long endOffset, int blocks, long entries, DuePosition middle, DuePosition last) {
    static final int BLOCK_BYTES = 8192;
    /** The checksum, the number of entries in earlier blocks, and that of its own. */
    static final int BLOCK_HEADER_BYTES = 16;
    /** The due time, the offset and the record's size. */
    static final int ENTRY_HEADER_BYTES = 20;
    /** The checksum and the offset. */
    static final int TABLE_ROW_BYTES = 12;

    long fileBytes() {
        return (long) blocks * (BLOCK_BYTES + TABLE_ROW_BYTES);
    }

    boolean isDone(RouteCursor cursor) {
        return endOffset <= cursor.owedOffset() || !last.isAfter(cursor.watermarkBelow(endOffset));
    }

    boolean isHalfDone(RouteCursor cursor) {
        return !middle.isAfter(cursor.watermarkBelow(endOffset));
    }

    /** Of all but the piece's first four bytes. It covers the place too, so that a misplaced write is noticed. */
    static int checksum(long number, int block, ByteBuffer piece) {
        var checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                .putLong(number)
                .putInt(block)
                .flip());
        checksum.update(piece.slice(Integer.BYTES, piece.capacity() - Integer.BYTES));
        return (int) checksum.getValue();
    }
}
