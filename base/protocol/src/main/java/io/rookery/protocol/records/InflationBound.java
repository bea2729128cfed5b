package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;

/**
 * The most that compressed bytes can amount to, told without inflating them. It rests on limits that the decoders
 * enforce for each block, and never on a size that the sender announces. It is safe on any bytes.
 */
final class InflationBound {
    private static final long UNKNOWN = Long.MAX_VALUE;
    // Keeps the walk itself short.
    private static final int MAX_BLOCKS = 64;

    private static final int ZSTD_MAGIC = 0xFD2FB528;
    private static final int ZSTD_SINGLE_SEGMENT = 0x20;
    private static final int ZSTD_CHECKSUM = 0x04;
    private static final int ZSTD_DICTIONARY = 0x03;
    private static final int ZSTD_MIN_WINDOW_LOG = 10;
    private static final int ZSTD_TWO_BYTE_SIZE_BASE = 256;
    private static final int ZSTD_BLOCK_HEADER_BYTES = 3;
    private static final int ZSTD_REPEATED_BYTE = 1;
    private static final int ZSTD_MAX_BLOCK_BYTES = 128 << 10;

    private InflationBound() {}

    static long of(Codec codec, ByteBuf buffer, int start, int length) {
        long byRatio = (long) length * codec.worstInflation();
        return switch (codec) {
            case ZSTD -> Math.min(byRatio, ofZstdFrame(buffer, start, start + length));
            case LZ4 -> Math.min(byRatio, ofLz4Frame(buffer, start, start + length));
            default -> byRatio;
        };
    }

    private static long ofZstdFrame(ByteBuf buffer, int start, int end) {
        int at = start + Integer.BYTES;
        if (end - at < 2 || buffer.getIntLE(start) != ZSTD_MAGIC) {
            return UNKNOWN;
        }
        int flags = buffer.getUnsignedByte(at++);
        boolean hasWindow = (flags & ZSTD_SINGLE_SEGMENT) == 0;
        int sizeBytes = flags >> 6 == 0 && hasWindow ? 0 : 1 << (flags >> 6);
        int firstBlock = at + (hasWindow ? 1 : 0) + sizeBytes;
        if ((flags & ZSTD_DICTIONARY) != 0 || firstBlock > end) {
            return UNKNOWN;
        }
        // The decoder finds that a block is too large only afterwards, so one such block can fill the window.
        long window = hasWindow ? zstdWindow(buffer.getUnsignedByte(at)) : zstdSize(buffer, at, sizeBytes);
        return window < 0 || window > RecordBatch.CHEAP_BYTES
                ? UNKNOWN
                : ofZstdBlocks(buffer, firstBlock, (flags & ZSTD_CHECKSUM) == 0 ? end : end - Integer.BYTES);
    }

    private static long zstdWindow(int descriptor) {
        long base = 1L << (ZSTD_MIN_WINDOW_LOG + (descriptor >> 3));
        return base + base / 8 * (descriptor & 7);
    }

    private static long zstdSize(ByteBuf buffer, int at, int bytes) {
        return switch (bytes) {
            case Byte.BYTES -> buffer.getUnsignedByte(at);
            case Short.BYTES -> buffer.getUnsignedShortLE(at) + ZSTD_TWO_BYTE_SIZE_BASE;
            case Integer.BYTES -> buffer.getUnsignedIntLE(at);
            default -> buffer.getLongLE(at);
        };
    }

    private static long ofZstdBlocks(ByteBuf buffer, int start, int end) {
        long at = start;
        for (int blocks = 1; blocks <= MAX_BLOCKS && end - at >= ZSTD_BLOCK_HEADER_BYTES; blocks++) {
            int header = buffer.getUnsignedMediumLE((int) at);
            at += ZSTD_BLOCK_HEADER_BYTES + ((header >> 1 & 3) == ZSTD_REPEATED_BYTE ? 1 : header >> 3);
            if ((header & 1) != 0) {
                // Whatever follows the last block would be read as a further frame.
                return at == end ? (long) blocks * ZSTD_MAX_BLOCK_BYTES : UNKNOWN;
            }
        }
        return UNKNOWN;
    }

    /** {@link Lz4Blocks} checks the header, and reads nothing past the first empty block. */
    private static long ofLz4Frame(ByteBuf buffer, int start, int end) {
        if (end - start < Integer.BYTES + 2) {
            return UNKNOWN;
        }
        int flags = buffer.getUnsignedByte(start + Integer.BYTES);
        int blockBytes = Lz4Blocks.maxBlockBytes(buffer.getUnsignedByte(start + Integer.BYTES + 1) >> 4 & 7);
        long at = start + Integer.BYTES + 3L + ((flags & Lz4Blocks.CONTENT_SIZE) == 0 ? 0 : Long.BYTES);
        for (int blocks = 0; blocks <= MAX_BLOCKS && end - at >= Integer.BYTES; blocks++) {
            long length = buffer.getIntLE((int) at) & Integer.MAX_VALUE;
            if (length == 0) {
                return (long) blocks * blockBytes;
            }
            at += Integer.BYTES + length + ((flags & Lz4Blocks.BLOCK_CHECKSUMS) == 0 ? 0 : Integer.BYTES);
        }
        return UNKNOWN;
    }
}
