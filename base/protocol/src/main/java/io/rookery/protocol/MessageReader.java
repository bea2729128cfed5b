package io.rookery.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the fields of one message. Every length is checked against the bytes that are there before it is used. */
public final class MessageReader {
    private static final int MAX_VARINT_BITS = 35;
    // A count is only a claim, so a list starts no larger than this and grows as its elements are read.
    private static final int MAX_INITIAL_CAPACITY = 64;

    // What a list element takes of the heap, and of whatever is built from it, beside a plain number.
    private static final int NUMBERS_PER_STRUCTURE = 4;
    // A byte that is not UTF-8 is read as a character that takes three.
    private static final int ALWAYS_WRITABLE_BYTES = Short.MAX_VALUE / 3;

    private final ByteBuf buffer;
    private final int version;
    private final boolean flexible;
    private final List<ByteBuf> recordSlices = new ArrayList<>(0);
    private long roomInNumbers = Long.MAX_VALUE;
    private long roomInBytes = Long.MAX_VALUE;

    private MessageReader(ByteBuf buffer, int version, boolean flexible) {
        this.buffer = buffer;
        this.version = version;
        this.flexible = flexible;
    }

    /** Reads one value. Records in it hold their own references to the buffer; a failed read leaves none. */
    public static <T> T read(ByteBuf buffer, int version, boolean flexible, Function<MessageReader, T> layout) {
        var in = new MessageReader(buffer, version, flexible);
        T value;
        try {
            value = layout.apply(in);
        } catch (IndexOutOfBoundsException cut) {
            throw new MalformedMessageException("the message ends in the middle of a field");
        }
        for (ByteBuf slice : in.recordSlices) {
            slice.retain();
        }
        return value;
    }

    public int version() {
        return version;
    }

    /** A few bytes can stand for a large object, so the size of a frame alone does not bound the heap that it takes. */
    public void limitListElements(int structures) {
        roomInNumbers = (long) structures * NUMBERS_PER_STRUCTURE;
    }

    /** Strings and byte fields are copied to the heap, unlike records. */
    public void limitCopiedBytes(int bytes) {
        roomInBytes = bytes;
    }

    public boolean bool() {
        return buffer.readBoolean();
    }

    public byte int8() {
        return buffer.readByte();
    }

    public short int16() {
        return buffer.readShort();
    }

    public int int32() {
        return buffer.readInt();
    }

    public long int64() {
        return buffer.readLong();
    }

    public double float64() {
        return buffer.readDouble();
    }

    public ErrorCode error() {
        return ErrorCode.of(buffer.readShort());
    }

    public Uuid uuid() {
        return new Uuid(buffer.readLong(), buffer.readLong());
    }

    public String string() {
        return required(nullableString());
    }

    public @Nullable String nullableString() {
        int length = checked(flexible ? unsignedVarint() - 1 : buffer.readShort());
        if (length > Short.MAX_VALUE) {
            throw new MalformedMessageException("a string of " + length + " bytes is over the limit of 32767");
        }
        if (length < 0) {
            return null;
        }
        String text = buffer.readString(copied(length), StandardCharsets.UTF_8);
        if (length > ALWAYS_WRITABLE_BYTES && ByteBufUtil.utf8Bytes(text) > Short.MAX_VALUE) {
            throw new MalformedMessageException("a string of " + length + " bytes is not UTF-8");
        }
        return text;
    }

    public Bytes bytes() {
        return required(nullableBytes());
    }

    public @Nullable Bytes nullableBytes() {
        int length = length();
        return length < 0 ? null : Bytes.wrap(ByteBufUtil.getBytes(buffer.readSlice(copied(length))));
    }

    public Records records() {
        return required(nullableRecords());
    }

    public @Nullable Records nullableRecords() {
        int length = length();
        if (length <= 0) {
            return length < 0 ? null : Records.EMPTY;
        }
        ByteBuf slice = buffer.readSlice(length);
        recordSlices.add(slice);
        return new Records.InBuffer(slice);
    }

    public <T> List<T> array(Function<MessageReader, T> element) {
        return required(nullableArray(element));
    }

    public <T> @Nullable List<T> nullableArray(Function<MessageReader, T> element) {
        int count = length();
        if (count <= 0) {
            return count < 0 ? null : List.of();
        }
        List<T> elements = new ArrayList<>(Math.min(count, MAX_INITIAL_CAPACITY));
        for (int i = 0; i < count; i++) {
            T next = element.apply(this);
            roomInNumbers -= next instanceof Number ? 1 : NUMBERS_PER_STRUCTURE;
            if (roomInNumbers < 0) {
                throw new MalformedMessageException("the request lists too many things. Split it into smaller ones");
            }
            elements.add(next);
        }
        return elements;
    }

    public <T> @Nullable T nullableStruct(Function<MessageReader, T> struct) {
        return buffer.readByte() < 0 ? null : struct.apply(this);
    }

    /** How many tagged fields end this structure. Each is a {@link #tag()} and then a {@link #taggedField()}. */
    public int taggedFieldCount() {
        return flexible ? size() : 0;
    }

    public int tag() {
        return unsignedVarint();
    }

    /** A reader that is confined to the field, so an unknown field is skipped by not using it. */
    public MessageReader taggedField() {
        var field = new MessageReader(buffer.readSlice(size()), version, true);
        field.roomInNumbers = roomInNumbers;
        field.roomInBytes = roomInBytes;
        return field;
    }

    public void skipTaggedFields() {
        for (int left = taggedFieldCount(); left > 0; left--) {
            tag();
            buffer.skipBytes(size());
        }
    }

    private int length() {
        return checked(flexible ? unsignedVarint() - 1 : buffer.readInt());
    }

    private int size() {
        int size = unsignedVarint();
        if (size < 0) {
            throw new MalformedMessageException("a size of " + Integer.toUnsignedString(size) + " is too large");
        }
        return checked(size);
    }

    private int checked(int length) {
        if (length > buffer.readableBytes()) {
            throw new MalformedMessageException(
                    "a length of " + length + " exceeds the " + buffer.readableBytes() + " bytes that are left");
        }
        return length;
    }

    private int copied(int length) {
        roomInBytes -= length;
        if (roomInBytes < 0) {
            throw new MalformedMessageException(
                    "the request holds too many bytes besides records. Split it into smaller ones");
        }
        return length;
    }

    private int unsignedVarint() {
        int value = 0;
        for (int shift = 0; shift < MAX_VARINT_BITS; shift += 7) {
            byte next = buffer.readByte();
            value |= (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new MalformedMessageException("a varint is longer than 5 bytes");
    }

    private static <T> T required(@Nullable T value) {
        if (value == null) {
            throw new MalformedMessageException("a field that needs a value is null");
        }
        return value;
    }
}
