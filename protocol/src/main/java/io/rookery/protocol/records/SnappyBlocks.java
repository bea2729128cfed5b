package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;

/**
 * Inflates snappy, either in xerial's framing or as the one bare block that librdkafka sends. The library's own stream
 * would allocate whatever length a block announces.
 */
final class SnappyBlocks extends InputStream {
    private static final long XERIAL_MAGIC = 0x82534e4150505900L;
    private static final int XERIAL_HEADER_BYTES = 16;

    private final ByteBuf source;
    private final long maxBlockBytes;
    private final boolean framed;
    // Off the heap, since a block is inflated whole, to twenty times its size, by every worker at once.
    private ByteBuf block = Unpooled.EMPTY_BUFFER;

    SnappyBlocks(ByteBuf source, long maxBlockBytes) {
        this.source = source;
        this.maxBlockBytes = maxBlockBytes;
        framed = source.readableBytes() >= XERIAL_HEADER_BYTES && source.getLong(source.readerIndex()) == XERIAL_MAGIC;
        source.skipBytes(framed ? XERIAL_HEADER_BYTES : 0);
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? block.readUnsignedByte() : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, block.readableBytes());
        block.readBytes(target, offset, count);
        return count;
    }

    @Override
    public void close() {
        block.release();
        block = Unpooled.EMPTY_BUFFER;
    }

    private boolean hasMore() throws IOException {
        while (!block.isReadable() && source.isReadable()) {
            int length = framed ? framedLength() : source.readableBytes();
            ByteBuf packed = PooledByteBufAllocator.DEFAULT.directBuffer(length).writeBytes(source, length);
            try {
                inflateBlock(packed.nioBuffer());
            } finally {
                packed.release();
            }
        }
        return block.isReadable();
    }

    private int framedLength() throws IOException {
        int length = source.isReadable(Integer.BYTES) ? source.readInt() : -1;
        if (length <= 0 || length > source.readableBytes()) {
            throw new IOException("a snappy block is cut short");
        }
        return length;
    }

    private void inflateBlock(ByteBuffer packed) throws IOException {
        // This pass writes nothing, and proves the announced length before any memory is taken for it.
        if (!Snappy.isValidCompressedBuffer(packed)) {
            throw new IOException("a snappy block is damaged");
        }
        long length = Integer.toUnsignedLong(Snappy.uncompressedLength(packed));
        if (length > maxBlockBytes) {
            throw RecordInput.tooLarge(maxBlockBytes);
        }
        close();
        if (length > 0) {
            block = PooledByteBufAllocator.DEFAULT.directBuffer(Math.toIntExact(length));
            block.writerIndex(Snappy.uncompress(packed, block.nioBuffer(0, block.capacity())));
        }
    }
}
