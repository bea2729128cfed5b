package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Optional;

/** The end of a transaction in one partition: a control batch with a single record. */
public record Marker(long producerId, short producerEpoch, int coordinatorEpoch, boolean commits) {
    private static final short VERSION = 0;
    private static final short ABORT = 0;
    private static final short COMMIT = 1;
    private static final int KEY_BYTES = 4;
    private static final int VALUE_BYTES = 6;

    /** Empty if the batch holds data, a control record of another kind, or nothing since it was compacted. */
    public static Optional<Marker> in(RecordBatch wholeBatch) {
        if (!wholeBatch.isControl() || !wholeBatch.hasProducer()) {
            return Optional.empty();
        }
        try (var record = RecordCursor.open(wholeBatch)) {
            if (!record.next()) {
                return Optional.empty();
            }
            ByteBuf key = record.key();
            ByteBuf value = record.value();
            if (key == null || value == null || !key.isReadable(KEY_BYTES) || !value.isReadable(VALUE_BYTES)) {
                return Optional.empty();
            }
            short type = key.getShort(key.readerIndex() + Short.BYTES);
            int coordinatorEpoch = value.getInt(value.readerIndex() + Short.BYTES);
            return type == ABORT || type == COMMIT
                    ? Optional.of(new Marker(
                            wholeBatch.producerId(), wholeBatch.producerEpoch(), coordinatorEpoch, type == COMMIT))
                    : Optional.empty();
        }
    }

    /** A batch at offset 0, which the caller must release. */
    public ByteBuf toBatch(long timestamp) {
        return new BatchBuilder(Compression.of(Codec.NONE))
                .producer(producerId, producerEpoch, -1)
                .control()
                .add(
                        timestamp,
                        Unpooled.buffer(KEY_BYTES).writeShort(VERSION).writeShort(commits ? COMMIT : ABORT),
                        Unpooled.buffer(VALUE_BYTES).writeShort(VERSION).writeInt(coordinatorEpoch))
                .build();
    }
}
