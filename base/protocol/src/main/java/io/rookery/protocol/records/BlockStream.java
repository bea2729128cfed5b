package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;

/** Inflates a codec's framing block by block. It takes what Kafka's Java client takes, which is more than others do. */
abstract class BlockStream extends InputStream {
    private ByteBuf block = Unpooled.EMPTY_BUFFER;
    private boolean irregular;

    /** The next block's bytes, which may be none and which this stream releases. Only called while there is one. */
    abstract ByteBuf nextBlock() throws IOException;

    abstract boolean hasNextBlock() throws IOException;

    /** Whether the framing so far departs from what every client reads. */
    final boolean isIrregular() {
        return irregular;
    }

    final void noteIrregularIf(boolean condition) {
        irregular |= condition;
    }

    @Override
    public final int read() throws IOException {
        return hasMore() ? block.readUnsignedByte() : -1;
    }

    @Override
    public final int read(byte[] target, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, block.readableBytes());
        block.readBytes(target, offset, count);
        return count;
    }

    @Override
    public final void close() {
        block.release();
        block = Unpooled.EMPTY_BUFFER;
    }

    private boolean hasMore() throws IOException {
        while (!block.isReadable() && hasNextBlock()) {
            close();
            block = nextBlock();
            noteIrregularIf(!block.isReadable());
        }
        return block.isReadable();
    }
}
