package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.InputStream;
import org.xerial.snappy.Snappy;

/**
 * Inflates snappy, either in xerial's framing or as the one bare block that librdkafka sends. The library's own stream
 * would allocate whatever length a block announces.
 */
final class SnappyBlocks extends InputStream {
    private static final long XERIAL_MAGIC = 0x82534e4150505900L;
    private static final int XERIAL_HEADER_BYTES = 16;

    private final ByteBuf source;
    private final boolean framed;
    private byte[] packed = new byte[0];
    private byte[] block = new byte[0];
    private int position;
    private int limit;

    SnappyBlocks(ByteBuf source) {
        this.source = source;
        framed = source.readableBytes() >= XERIAL_HEADER_BYTES && source.getLong(source.readerIndex()) == XERIAL_MAGIC;
        source.skipBytes(framed ? XERIAL_HEADER_BYTES : 0);
    }

    @Override
    public int read() throws IOException {
        return hasMore() ? Byte.toUnsignedInt(block[position++]) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        int count = Math.min(length, limit - position);
        System.arraycopy(block, position, target, offset, count);
        position += count;
        return count;
    }

    private boolean hasMore() throws IOException {
        while (position == limit && source.isReadable()) {
            inflateBlock(framed ? framedLength() : source.readableBytes());
        }
        return position < limit;
    }

    private int framedLength() throws IOException {
        int length = source.isReadable(Integer.BYTES) ? source.readInt() : -1;
        if (length <= 0 || length > source.readableBytes()) {
            throw new IOException("a snappy block is cut short");
        }
        return length;
    }

    private void inflateBlock(int length) throws IOException {
        packed = atLeast(length, packed);
        source.readBytes(packed, 0, length);
        // This pass writes nothing, and proves the announced length before any memory is taken for it.
        if (!Snappy.isValidCompressedBuffer(packed, 0, length)) {
            throw new IOException("a snappy block is damaged");
        }
        block = atLeast(Snappy.uncompressedLength(packed, 0, length), block);
        limit = Snappy.uncompress(packed, 0, length, block, 0);
        position = 0;
    }

    private static byte[] atLeast(int length, byte[] reusable) {
        return reusable.length >= length ? reusable : new byte[length];
    }
}
