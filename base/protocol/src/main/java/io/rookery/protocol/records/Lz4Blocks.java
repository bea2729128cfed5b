package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.jspecify.annotations.Nullable;

/**
 * Inflates one LZ4 frame of independent blocks. The library's own stream takes frames that Kafka's refuses, and refuses
 * a wrong size or checksum of the content, which Kafka's ignores.
 */
final class Lz4Blocks extends BlockStream {
    private static final int MAGIC = 0x184D2204;
    private static final int VERSION_1_INDEPENDENT = 0x60;
    static final int BLOCK_CHECKSUMS = 0x10;
    static final int CONTENT_SIZE = 0x08;
    private static final int CONTENT_CHECKSUM = 0x04;
    private static final int OPTIONS = BLOCK_CHECKSUMS | CONTENT_SIZE | CONTENT_CHECKSUM;
    private static final int SIZE_CODE_BITS = 0x70;
    private static final int SMALLEST_SIZE_CODE = 4;

    private final ByteBuf source;
    private final int flags;
    private final byte[] inflated;
    private final @Nullable StreamingXXHash32 contentHash;
    private long bytesAnnounced;
    private boolean ended;

    Lz4Blocks(ByteBuf source) throws IOException {
        this.source = source;
        if (require(Integer.BYTES + 2).readIntLE() != MAGIC) {
            throw new IOException("it is not an LZ4 frame");
        }
        int descriptorAt = source.readerIndex();
        flags = source.readUnsignedByte();
        int sizes = source.readUnsignedByte();
        int sizeCode = sizes >> 4;
        if ((flags & ~OPTIONS) != VERSION_1_INDEPENDENT
                || (sizes & ~SIZE_CODE_BITS) != 0
                || sizeCode < SMALLEST_SIZE_CODE) {
            throw new IOException("its LZ4 frame has linked blocks or other options that Java consumers refuse");
        }
        bytesAnnounced = has(CONTENT_SIZE) ? require(Long.BYTES).readLongLE() : 0;
        int hash = hash(source.slice(descriptorAt, source.readerIndex() - descriptorAt));
        if (require(1).readByte() != (byte) (hash >> Byte.SIZE)) {
            throw new IOException("the checksum of its LZ4 header is wrong");
        }
        inflated = new byte[maxBlockBytes(sizeCode)];
        contentHash =
                has(CONTENT_CHECKSUM) ? XXHashFactory.fastestJavaInstance().newStreamingHash32(0) : null;
    }

    static int maxBlockBytes(int sizeCode) {
        return 1 << (2 * sizeCode + Byte.SIZE);
    }

    @Override
    boolean hasNextBlock() throws IOException {
        if (!ended && (require(Integer.BYTES).getIntLE(source.readerIndex()) & Integer.MAX_VALUE) == 0) {
            ended = true;
            noteIrregularIf(source.readIntLE() != 0);
            noteIrregularIf(contentHash != null && require(Integer.BYTES).readIntLE() != contentHash.getValue());
            noteIrregularIf(source.isReadable() || (has(CONTENT_SIZE) && bytesAnnounced != 0));
        }
        return !ended;
    }

    @Override
    ByteBuf nextBlock() throws IOException {
        int header = source.readIntLE();
        int length = header & Integer.MAX_VALUE;
        if (length > inflated.length) {
            throw new IOException("an LZ4 block is larger than its frame allows");
        }
        ByteBuf packed = require(length).readSlice(length);
        if (has(BLOCK_CHECKSUMS) && require(Integer.BYTES).readIntLE() != hash(packed)) {
            throw new IOException("the checksum of an LZ4 block is wrong");
        }
        int count = length;
        if (header < 0) {
            packed.readBytes(inflated, 0, length);
        } else {
            ByteBuffer bytes = packed.nioBuffer();
            count = LZ4Factory.fastestInstance()
                    .safeDecompressor()
                    .decompress(bytes, bytes.position(), length, ByteBuffer.wrap(inflated), 0, inflated.length);
        }
        // Kafka's reader takes an empty block for the end.
        ended = count == 0;
        bytesAnnounced -= count;
        if (contentHash != null) {
            contentHash.update(inflated, 0, count);
        }
        return Unpooled.wrappedBuffer(inflated, 0, count);
    }

    private boolean has(int option) {
        return (flags & option) != 0;
    }

    private ByteBuf require(int bytes) throws IOException {
        if (!source.isReadable(bytes)) {
            throw new IOException("an LZ4 frame is cut short");
        }
        return source;
    }

    private static int hash(ByteBuf bytes) {
        return XXHashFactory.fastestInstance().hash32().hash(bytes.nioBuffer(), 0);
    }
}
