package io.rookery.log.local;

import io.rookery.log.segment.Segment;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;

/**
 * Keeps some zeros after the last batch of a log that {@code flush.messages} has synced often and in small steps. A sync
 * of bytes that take their place changes neither the file's size nor its blocks, so the file system need not write its
 * own records too. Recovery takes them for the unused part of a preallocated segment. The maintenance lock guards it.
 */
final class ZeroFill {
    static final int FLUSHES_BEFORE_FILL = 16;
    static final int FILL_BYTES = 128 << 10;
    // Each byte is written twice, which pays only while the sync costs more than the bytes.
    private static final int SMALL_FLUSH_BYTES = 16 << 10;

    private final LogContext context;
    private final LogState state;
    private long appendedBytes;
    private int smallFlushes;

    ZeroFill(LogContext context, LogState state) {
        this.context = context;
        this.state = state;
    }

    /** The flush then syncs the zeros with the batches. */
    void beforeFlush() throws IOException {
        synchronized (state) {
            long bytes = state.appendedBytes() - appendedBytes;
            appendedBytes += bytes;
            if (bytes > SMALL_FLUSH_BYTES || context.config().flush().messages() == Long.MAX_VALUE) {
                smallFlushes = 0;
            } else if (smallFlushes < FLUSHES_BEFORE_FILL) {
                smallFlushes++;
            } else if (!state.areAppendsHeld()
                    && !context.directory().freeSpace().isFull()) {
                fill(state.segments().active());
            }
        }
    }

    /** Leaves an idle log's file as it would be without this. */
    void onIdle() throws IOException {
        synchronized (state) {
            smallFlushes = 0;
            if (state.segments().active().zerosAhead() == 0) {
                return;
            }
        }
        // A cut waits for the disk, and event loops take the append lock. So appends are held back as for a roll.
        synchronized (context.rollLock()) {
            state.holdAppends(true);
            try {
                state.segments().active().dropZeros();
            } finally {
                state.holdAppends(false);
            }
        }
    }

    private void fill(Segment active) throws IOException {
        if (active.zerosAhead() < SMALL_FLUSH_BYTES) {
            try {
                active.writeZeros(FILL_BYTES, context.config().segments().maxBytes());
            } catch (IOException failure) {
                // The batches may have room all the same.
                if (!DiskShortage.isOfRoom(failure)) {
                    throw failure;
                }
                smallFlushes = 0;
            }
        }
    }
}
