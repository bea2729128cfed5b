package io.rookery.tiering.read;

import static io.rookery.tiering.layout.RemoteIndex.BLOCK_BYTES;

import io.rookery.tiering.store.RangeSink;
import java.nio.ByteBuffer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a range into blocks as it arrives. A whole range on the heap would outlive a collection of the young objects,
 * which would then stop the broker for as long as it takes to copy it.
 */
final class BlockAssembler implements RangeSink {
    private final int length;
    private final ObjIntConsumer<ByteBuffer> blocks;
    private @Nullable ByteBuffer block;
    private int arrived;

    /** The consumer gets each block once, with its number in the range. The bytes are good only during the call. */
    BlockAssembler(int length, ObjIntConsumer<ByteBuffer> blocks) {
        this.length = length;
        this.blocks = blocks;
    }

    @Override
    public synchronized void accept(int at, ByteBuffer piece) {
        if (block == null) {
            block = ByteBuffer.allocate(Math.min(BLOCK_BYTES, length));
        }
        int end = Math.min(length, at + piece.remaining());
        while (arrived < end) {
            int number = arrived / BLOCK_BYTES;
            int filled = arrived % BLOCK_BYTES;
            int count = Math.min(end - arrived, BLOCK_BYTES - filled);
            block.put(filled, piece, piece.position() + arrived - at, count);
            arrived += count;
            if (arrived % BLOCK_BYTES == 0 || arrived == length) {
                blocks.accept(block.slice(0, filled + count), number);
            }
        }
    }

    /** Ends the range, and returns how many blocks have been handed over. */
    synchronized int close() {
        int whole = arrived == length ? (length - 1) / BLOCK_BYTES + 1 : arrived / BLOCK_BYTES;
        arrived = length;
        return whole;
    }
}
