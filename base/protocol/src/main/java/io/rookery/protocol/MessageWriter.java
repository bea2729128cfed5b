package io.rookery.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the fields of one message. Where a version has no null for a field, the empty value is written. */
public final class MessageWriter {
    private final ByteBuf buffer;
    private final int version;
    private final boolean flexible;
    private final BiConsumer<Records, ByteBuf> recordsSink;

    /** The sink gets each run of records where it belongs in the buffer, to copy it or to send it by other means. */
    public MessageWriter(ByteBuf buffer, int version, boolean flexible, BiConsumer<Records, ByteBuf> recordsSink) {
        this.buffer = buffer;
        this.version = version;
        this.flexible = flexible;
        this.recordsSink = recordsSink;
    }

    public int version() {
        return version;
    }

    public void bool(boolean value) {
        buffer.writeBoolean(value);
    }

    public void int8(byte value) {
        buffer.writeByte(value);
    }

    public void int16(short value) {
        buffer.writeShort(value);
    }

    public void int32(int value) {
        buffer.writeInt(value);
    }

    public void int64(long value) {
        buffer.writeLong(value);
    }

    public void float64(double value) {
        buffer.writeDouble(value);
    }

    public void error(ErrorCode value) {
        buffer.writeShort(value.code());
    }

    public void uuid(Uuid value) {
        buffer.writeLong(value.high()).writeLong(value.low());
    }

    public void string(@Nullable String value) {
        nullableString(value == null ? "" : value);
    }

    public void nullableString(@Nullable String value) {
        int length = value == null ? -1 : ByteBufUtil.utf8Bytes(value);
        if (length > Short.MAX_VALUE) {
            throw new IllegalArgumentException("A string of " + length + " bytes is over the limit of 32767");
        }
        if (flexible) {
            unsignedVarint(length + 1);
        } else {
            buffer.writeShort(length);
        }
        if (value != null) {
            ByteBufUtil.reserveAndWriteUtf8(buffer, value, length);
        }
    }

    public void bytes(@Nullable Bytes value) {
        nullableBytes(value == null ? Bytes.EMPTY : value);
    }

    public void nullableBytes(@Nullable Bytes value) {
        length(value == null ? -1 : value.size());
        if (value != null) {
            buffer.writeBytes(value.asBuffer());
        }
    }

    public void records(@Nullable Records value) {
        nullableRecords(value == null ? Records.EMPTY : value);
    }

    public void nullableRecords(@Nullable Records value) {
        length(value == null ? -1 : value.sizeInBytes());
        if (value != null && value.sizeInBytes() > 0) {
            recordsSink.accept(value, buffer);
        }
    }

    public <T> void array(@Nullable List<T> elements, BiConsumer<MessageWriter, T> element) {
        nullableArray(elements == null ? List.of() : elements, element);
    }

    public <T> void nullableArray(@Nullable List<T> elements, BiConsumer<MessageWriter, T> element) {
        length(elements == null ? -1 : elements.size());
        if (elements != null) {
            for (T each : elements) {
                element.accept(this, each);
            }
        }
    }

    public <T> void nullableStruct(@Nullable T value, BiConsumer<MessageWriter, T> struct) {
        buffer.writeByte(value == null ? -1 : 1);
        if (value != null) {
            struct.accept(this, value);
        }
    }

    /** Ends a structure; that many {@link #taggedField} calls follow, in rising order of tag. */
    public void taggedFieldCount(int count) {
        if (flexible) {
            unsignedVarint(count);
        }
    }

    public void taggedField(int tag, Consumer<MessageWriter> content) {
        // The size goes first and has no fixed width, so the content is written aside.
        ByteBuf aside = Unpooled.buffer(32);
        content.accept(new MessageWriter(aside, version, true, Records::copyTo));
        unsignedVarint(tag);
        unsignedVarint(aside.readableBytes());
        buffer.writeBytes(aside);
    }

    private void length(int length) {
        if (flexible) {
            unsignedVarint(length + 1);
        } else {
            buffer.writeInt(length);
        }
    }

    private void unsignedVarint(int value) {
        int rest = value;
        while ((rest & ~0x7f) != 0) {
            buffer.writeByte((rest & 0x7f) | 0x80);
            rest >>>= 7;
        }
        buffer.writeByte(rest);
    }
}
