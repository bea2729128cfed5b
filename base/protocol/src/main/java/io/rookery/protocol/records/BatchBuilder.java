package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a batch of the broker's own records. It holds only heap memory, so it may be abandoned. */
public final class BatchBuilder {
    private final Compression compression;
    private final ByteBuf plain = Unpooled.buffer().writeZero(RecordBatch.HEADER_BYTES);
    private int count;
    private long baseTimestamp;
    private long maxTimestamp = RecordBatch.NO_TIMESTAMP;

    public BatchBuilder(Compression compression) {
        this.compression = compression;
        plain.setInt(RecordBatch.LEADER_EPOCH_AT, -1).setByte(RecordBatch.MAGIC_AT, RecordBatch.MAGIC);
        producer(RecordBatch.NO_PRODUCER_ID, (short) -1, -1);
    }

    public BatchBuilder producer(long id, short epoch, int baseSequence) {
        plain.setLong(RecordBatch.PRODUCER_ID_AT, id)
                .setShort(RecordBatch.PRODUCER_EPOCH_AT, epoch)
                .setInt(RecordBatch.BASE_SEQUENCE_AT, baseSequence);
        return this;
    }

    /** Makes the batch part of its producer's transaction. */
    public BatchBuilder transactional() {
        plain.setShort(RecordBatch.ATTRIBUTES_AT, RecordBatch.TRANSACTIONAL_BIT);
        return this;
    }

    BatchBuilder control() {
        plain.setShort(RecordBatch.ATTRIBUTES_AT, RecordBatch.TRANSACTIONAL_BIT | RecordBatch.CONTROL_BIT);
        return this;
    }

    /** As far as it is filled in. */
    RecordBatch header() {
        return RecordBatch.first(plain);
    }

    /** Copies the readable bytes of the key and the value, and leaves both as they are. */
    public BatchBuilder add(long timestamp, @Nullable ByteBuf key, @Nullable ByteBuf value) {
        return add(timestamp, key, value, List.of());
    }

    public BatchBuilder add(
            long timestamp, @Nullable ByteBuf key, @Nullable ByteBuf value, List<RecordHeader> headers) {
        if (count == 0) {
            baseTimestamp = timestamp;
        }
        maxTimestamp = Math.max(maxTimestamp, timestamp);
        int contentBytes =
                RecordEncoding.fieldBytes(key) + RecordEncoding.fieldBytes(value) + RecordEncoding.headerBytes(headers);
        RecordEncoding.writeStart(plain, timestamp - baseTimestamp, count++, contentBytes);
        RecordEncoding.writeField(plain, key);
        RecordEncoding.writeField(plain, value);
        RecordEncoding.writeHeaders(plain, headers);
        return this;
    }

    /** A batch at offset 0 that spans offsets and has no records, as compaction can leave one. Readers pass it. */
    public static ByteBuf withoutRecords(int offsets) {
        var builder = new BatchBuilder(Compression.of(Codec.NONE));
        builder.plain
                .setInt(RecordBatch.LAST_OFFSET_DELTA_AT, offsets - 1)
                .setLong(RecordBatch.BASE_TIMESTAMP_AT, RecordBatch.NO_TIMESTAMP)
                .setLong(RecordBatch.MAX_TIMESTAMP_AT, RecordBatch.NO_TIMESTAMP)
                .setInt(RecordBatch.LENGTH_AT, RecordBatch.HEADER_BYTES - RecordBatch.PREFIX_BYTES);
        builder.header().updateChecksum();
        return builder.plain;
    }

    /** A batch at offset 0. */
    public ByteBuf build() {
        if (count == 0) {
            throw new IllegalStateException("A batch needs at least one record");
        }
        plain.setInt(RecordBatch.LAST_OFFSET_DELTA_AT, count - 1)
                .setLong(RecordBatch.BASE_TIMESTAMP_AT, baseTimestamp)
                .setLong(RecordBatch.MAX_TIMESTAMP_AT, maxTimestamp)
                .setInt(RecordBatch.COUNT_AT, count);
        try (var encoder = new BatchEncoder(header(), compression)) {
            encoder.write(plain.slice().skipBytes(RecordBatch.HEADER_BYTES));
            return encoder.finish();
        }
    }
}
