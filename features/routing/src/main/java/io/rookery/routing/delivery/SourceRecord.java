package io.rookery.routing.delivery;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.records.BatchBuilder;
import io.rookery.protocol.records.Codec;
import io.rookery.protocol.records.KeyAndHeaderVisitor;
import io.rookery.protocol.records.KeyPartitioner;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordHeader;
import io.rookery.routing.RecordTimes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that a copy needs of a record, in one array, which is also how a timer carries it. */
final class SourceRecord {
    private static final int TIMESTAMP_AT = 0;
    private static final int TAKE_TIME_AT = 8;
    private static final int TTL_AT = 16;
    private static final int CODEC_AT = 24;
    private static final int KEY_AT = 25;
    private static final int NULL_LENGTH = -1;

    private final long offset;
    private final byte[] content;

    SourceRecord(long offset, byte[] content) {
        this.offset = offset;
        this.content = content;
    }

    /** Copies the cursor's record, by way of a buffer that the caller may use again. */
    static SourceRecord of(RecordCursor record, ByteBuf scratch) {
        scratch.clear()
                .writeLong(record.timestamp())
                .writeLong(RecordTimes.takeMillis(record.batch()))
                .writeLong(RecordTimes.ownTtlMillis(record))
                .writeByte(record.batch().codecId());
        writeField(scratch, record.key());
        writeField(scratch, record.value());
        record.visit(new KeyAndHeaderVisitor() {
            @Override
            public void key(ByteBuffer bytes, int at, int length) {}

            @Override
            public void header(ByteBuffer bytes, int nameAt, int nameLength, int valueAt, int valueLength) {
                writeField(scratch, bytes, nameAt, nameLength);
                writeField(scratch, bytes, valueAt, valueLength);
            }
        });
        return new SourceRecord(record.offset(), ByteBufUtil.getBytes(scratch));
    }

    long offset() {
        return offset;
    }

    byte[] content() {
        return content;
    }

    /** That of its batch in the source. */
    Codec codec() {
        return Codec.of(content[CODEC_AT]).orElse(Codec.NONE);
    }

    boolean isExpired(RecordTimes times, long nowMillis) {
        if (!times.expires()) {
            return false;
        }
        ByteBuffer fields = ByteBuffer.wrap(content);
        return times.expiryMillis(fields.getLong(TAKE_TIME_AT), fields.getLong(TTL_AT)) <= nowMillis;
    }

    /** Records without a key stay together, so that they keep their order. */
    int targetPartition(int sourcePartition, int partitions) {
        ByteBuf key = readField(Unpooled.wrappedBuffer(content).skipBytes(KEY_AT));
        return key == null ? sourcePartition % partitions : KeyPartitioner.partitionOf(key, partitions);
    }

    void addCopyTo(BatchBuilder batch, long timestamp, SourceHeaders source) {
        ByteBuf fields = Unpooled.wrappedBuffer(content).skipBytes(KEY_AT);
        ByteBuf key = readField(fields);
        ByteBuf value = readField(fields);
        List<RecordHeader> headers = new ArrayList<>();
        while (fields.isReadable()) {
            headers.add(new RecordHeader(requireNonNull(readField(fields)), readField(fields)));
        }
        source.addTo(headers, offset, fields.getLong(TIMESTAMP_AT));
        batch.add(timestamp, key, value, headers);
    }

    private static void writeField(ByteBuf out, @Nullable ByteBuf field) {
        out.writeInt(field == null ? NULL_LENGTH : field.readableBytes());
        if (field != null) {
            out.writeBytes(field, field.readerIndex(), field.readableBytes());
        }
    }

    private static void writeField(ByteBuf out, ByteBuffer bytes, int at, int length) {
        out.writeInt(length);
        if (length > 0) {
            out.writeBytes(bytes.slice(at, length));
        }
    }

    private static @Nullable ByteBuf readField(ByteBuf in) {
        int length = in.readInt();
        return length == NULL_LENGTH ? null : in.readSlice(length);
    }
}
