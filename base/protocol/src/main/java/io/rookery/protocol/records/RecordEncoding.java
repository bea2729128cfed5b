package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the parts of a record. */
final class RecordEncoding {
    private RecordEncoding() {}

    /** All that comes before the key; that many bytes of key, value and headers must follow. */
    static void writeStart(ByteBuf target, long timestampDelta, int offsetDelta, int contentBytes) {
        writeVarint(target, 1L + varintBytes(timestampDelta) + varintBytes(offsetDelta) + contentBytes);
        target.writeByte(0);
        writeVarint(target, timestampDelta);
        writeVarint(target, offsetDelta);
    }

    static int fieldBytes(@Nullable ByteBuf field) {
        return field == null ? 1 : varintBytes(field.readableBytes()) + field.readableBytes();
    }

    static void writeField(ByteBuf target, @Nullable ByteBuf field) {
        writeVarint(target, field == null ? -1 : field.readableBytes());
        if (field != null) {
            target.writeBytes(field, field.readerIndex(), field.readableBytes());
        }
    }

    static int headerBytes(List<RecordHeader> headers) {
        int bytes = varintBytes(headers.size());
        for (RecordHeader header : headers) {
            bytes += fieldBytes(header.name()) + fieldBytes(header.value());
        }
        return bytes;
    }

    static void writeHeaders(ByteBuf target, List<RecordHeader> headers) {
        writeVarint(target, headers.size());
        for (RecordHeader header : headers) {
            writeField(target, header.name());
            writeField(target, header.value());
        }
    }

    /** A copy of a valid record's key, value and headers, in which every null has the length -1. */
    static ByteBuf withPlainNulls(ByteBuf content) {
        ByteBuf copy = Unpooled.buffer(content.readableBytes());
        try (var input = new RecordInput(Codec.NONE, content, 0, content.readableBytes(), Long.MAX_VALUE)) {
            copyField(input, copy);
            copyField(input, copy);
            writeVarint(copy, input.varint());
            while (input.hasMore()) {
                copyField(input, copy);
            }
        }
        return copy;
    }

    private static void copyField(RecordInput input, ByteBuf target) {
        int length = input.varint();
        writeField(target, length < 0 ? null : input.view(input.position(), length));
        input.skip(Math.max(length, 0));
    }

    private static void writeVarint(ByteBuf target, long value) {
        long rest = zigzag(value);
        while ((rest & ~0x7fL) != 0) {
            target.writeByte((int) (rest & 0x7f) | 0x80);
            rest >>>= 7;
        }
        target.writeByte((int) rest);
    }

    private static int varintBytes(long value) {
        return (Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1) + 6) / 7;
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }
}
