package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyCodec;

/**
 * Inflates snappy, either in xerial's framing or as the one bare block that librdkafka sends. The library's own stream
 * would allocate whatever length a block announces.
 */
final class SnappyBlocks extends BlockStream {
    private static final long XERIAL_MAGIC = 0x82534e4150505900L;
    private static final int XERIAL_HEADER_BYTES = 16;

    private final ByteBuf source;
    private final long maxBlockBytes;
    private final boolean framed;

    SnappyBlocks(ByteBuf source, long maxBlockBytes) {
        this.source = source;
        this.maxBlockBytes = maxBlockBytes;
        framed = source.isReadable(XERIAL_HEADER_BYTES) && source.getLong(source.readerIndex()) == XERIAL_MAGIC;
        if (framed) {
            // Some releases of the Java library stop at a version below 1. Others never look at it.
            noteIrregularIf(source.getInt(source.readerIndex() + Long.BYTES) < SnappyCodec.MINIMUM_COMPATIBLE_VERSION);
            source.skipBytes(XERIAL_HEADER_BYTES);
        }
    }

    @Override
    boolean hasNextBlock() {
        if (!framed) {
            return source.isReadable();
        }
        // Only Java's reader passes over the header of a further stream, and over part of a length at the end.
        while (source.isReadable(XERIAL_HEADER_BYTES)
                && source.getInt(source.readerIndex()) == SnappyCodec.MAGIC_HEADER_HEAD) {
            noteIrregularIf(true);
            source.skipBytes(XERIAL_HEADER_BYTES);
        }
        noteIrregularIf(source.isReadable() && !source.isReadable(Integer.BYTES));
        return source.isReadable(Integer.BYTES);
    }

    @Override
    ByteBuf nextBlock() throws IOException {
        int length = framed ? source.readInt() : source.readableBytes();
        if (length <= 0 || length > source.readableBytes()) {
            throw new IOException("a snappy block is cut short");
        }
        ByteBuf packed = PooledByteBufAllocator.DEFAULT.directBuffer(length).writeBytes(source, length);
        try {
            return inflate(packed.nioBuffer());
        } finally {
            packed.release();
        }
    }

    private ByteBuf inflate(ByteBuffer packed) throws IOException {
        // This pass writes nothing, and proves the announced length before any memory is taken for it.
        if (!Snappy.isValidCompressedBuffer(packed)) {
            throw new IOException("a snappy block is damaged");
        }
        long length = Integer.toUnsignedLong(Snappy.uncompressedLength(packed));
        if (length > maxBlockBytes) {
            throw RecordInput.tooLarge(maxBlockBytes);
        }
        if (length == 0) {
            return Unpooled.EMPTY_BUFFER;
        }
        // Off the heap, since a block is inflated whole, to twenty times its size, by every worker at once.
        ByteBuf block = PooledByteBufAllocator.DEFAULT.directBuffer(Math.toIntExact(length));
        try {
            return block.writerIndex(Snappy.uncompress(packed, block.nioBuffer(0, block.capacity())))
                    .retain();
        } finally {
            block.release();
        }
    }
}
