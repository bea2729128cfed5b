package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A message of format 0 or 1: offset, length, CRC-32, format, attributes, timestamp (in format 1), key and value. The
 * value of a compressed one, a wrapper, is more messages, and its offset is that of the last of them.
 */
record LegacyMessage(RecordBatch frame) {
    private static final int CHECKSUM_AT = 12;
    private static final int ATTRIBUTES_AT = 17;
    private static final int TIMESTAMP_AT = 18;
    private static final int NULL_LENGTH = -1;

    /** The size of a message without key or value. */
    static int overhead(byte magic) {
        return RecordBatch.MIN_BYTES + magic * Long.BYTES;
    }

    static long sizeOf(byte magic, @Nullable ByteBuf key, @Nullable ByteBuf value) {
        return (long) overhead(magic)
                + (key == null ? 0 : key.readableBytes())
                + (value == null ? 0 : value.readableBytes());
    }

    /** The first of the readable bytes, once it is found to be whole and intact. */
    static LegacyMessage checked(ByteBuf bytes) {
        RecordBatch frame = RecordBatch.first(bytes);
        if (!frame.hasHeader() || !frame.isOld() || !frame.isPlausible() || !bytes.isReadable(frame.sizeInBytes())) {
            throw RecordInput.damaged("they are not whole messages of format 0 or 1");
        }
        var message = new LegacyMessage(frame);
        if (!message.hasValidChecksum()) {
            throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "A message's checksum does not match its bytes.");
        }
        // The key and the value must fit. Kafka ignores any bytes behind them.
        message.endOfField(message.endOfField(message.keyAt()));
        return message;
    }

    /** Writes one whole message. Format 0 drops the timestamp and its kind. */
    static void write(
            ByteBuf target,
            byte magic,
            long offset,
            int attributes,
            long timestamp,
            @Nullable ByteBuf key,
            @Nullable ByteBuf value) {
        var frame = new RecordBatch(target, target.writerIndex());
        target.writeLong(offset)
                .writeInt(Math.toIntExact(sizeOf(magic, key, value) - RecordBatch.PREFIX_BYTES))
                .writeInt(0)
                .writeByte(magic)
                .writeByte(attributes & attributeBits(magic));
        if (magic > 0) {
            target.writeLong(timestamp);
        }
        writeField(target, key);
        writeField(target, value);
        target.setInt(frame.start() + CHECKSUM_AT, new LegacyMessage(frame).computeChecksum());
    }

    /** The bits mean what they do in format 2. */
    short attributes() {
        return (short) (frame.buffer().getByte(frame.start() + ATTRIBUTES_AT) & attributeBits(frame.magic()));
    }

    long timestamp() {
        return frame.magic() == 0 ? RecordBatch.NO_TIMESTAMP : frame.buffer().getLong(frame.start() + TIMESTAMP_AT);
    }

    boolean isWrapper() {
        return frame.codecId() != Codec.NONE.id();
    }

    @Nullable
    ByteBuf key() {
        return field(keyAt());
    }

    @Nullable
    ByteBuf value() {
        return field(endOfField(keyAt()));
    }

    boolean hasValidChecksum() {
        return frame.buffer().getInt(frame.start() + CHECKSUM_AT) == computeChecksum();
    }

    private static int attributeBits(byte magic) {
        return magic == 0 ? RecordBatch.CODEC_BITS : RecordBatch.CODEC_BITS | RecordBatch.APPEND_TIME_BIT;
    }

    private static void writeField(ByteBuf target, @Nullable ByteBuf field) {
        if (field == null) {
            target.writeInt(NULL_LENGTH);
        } else {
            target.writeInt(field.readableBytes()).writeBytes(field, field.readerIndex(), field.readableBytes());
        }
    }

    private int keyAt() {
        return frame.start() + TIMESTAMP_AT + frame.magic() * Long.BYTES;
    }

    private @Nullable ByteBuf field(int at) {
        int length = frame.buffer().getInt(at);
        return length < 0 ? null : frame.buffer().slice(at + Integer.BYTES, length);
    }

    private int endOfField(int at) {
        int room = frame.start() + frame.sizeInBytes() - at - Integer.BYTES;
        if (room < 0 || frame.buffer().getInt(at) > room) {
            throw RecordInput.damaged("a key or a value does not fit its message");
        }
        return at + Integer.BYTES + Math.max(0, frame.buffer().getInt(at));
    }

    private int computeChecksum() {
        var checksum = new CRC32();
        checksum.update(frame.buffer()
                .nioBuffer(frame.start() + RecordBatch.MAGIC_AT, frame.sizeInBytes() - RecordBatch.MAGIC_AT));
        return (int) checksum.getValue();
    }
}
