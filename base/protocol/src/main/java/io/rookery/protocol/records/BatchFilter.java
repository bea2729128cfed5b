package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Rewrites a batch without some of its records, for compaction and expiry. */
public final class BatchFilter {
    private BatchFilter() {}

    /**
     * A new batch of the kept records, which keep their offsets, timestamps and headers. It spans the same offsets and
     * has the same producer, sequence, leader epoch and codec, except that a batch without records has no codec.
     *
     * @param keep asked once for each record, in order
     * @param deleteHorizon stamped in the header if present; otherwise any horizon that the batch has stays
     */
    public static ByteBuf retain(RecordBatch wholeBatch, Predicate<RecordCursor> keep, OptionalLong deleteHorizon) {
        long baseTimestamp = deleteHorizon.orElse(wholeBatch.baseTimestamp());
        long maxTimestamp = RecordBatch.NO_TIMESTAMP;
        int count = 0;
        ByteBuf encoded = Unpooled.buffer();
        try (var cursor = RecordCursor.open(wholeBatch);
                var encoder = new BatchEncoder(wholeBatch, Compression.of(wholeBatch.codec()))) {
            while (cursor.next()) {
                if (keep.test(cursor)) {
                    ByteBuf content = cursor.content();
                    RecordEncoding.writeStart(
                            encoded.clear(),
                            cursor.createTime() - baseTimestamp,
                            cursor.offsetDelta(),
                            content.readableBytes());
                    encoder.write(encoded.writeBytes(content));
                    maxTimestamp = Math.max(maxTimestamp, cursor.timestamp());
                    count++;
                }
            }
            return count == 0
                    ? emptied(wholeBatch, deleteHorizon)
                    : finish(encoder, count, maxTimestamp, deleteHorizon);
        }
    }

    /**
     * As {@link #retain}, but the new batch ends with the last record that it keeps. That changes its last sequence
     * number, so it is for readers and not for a log.
     */
    public static ByteBuf excerpt(RecordBatch wholeBatch, Predicate<RecordCursor> keep, long lastKeptOffset) {
        ByteBuf kept = retain(wholeBatch, keep, OptionalLong.empty());
        if (lastKeptOffset < wholeBatch.lastOffset()) {
            kept.setInt(RecordBatch.LAST_OFFSET_DELTA_AT, (int) (lastKeptOffset - wholeBatch.baseOffset()));
            RecordBatch.first(kept).updateChecksum();
        }
        return kept;
    }

    // Its timestamp stays, because that is when its producer was last heard from.
    private static ByteBuf emptied(RecordBatch batch, OptionalLong deleteHorizon) {
        try (var encoder = new BatchEncoder(batch, Compression.of(Codec.NONE))) {
            return finish(encoder, 0, batch.maxTimestamp(), deleteHorizon);
        }
    }

    private static ByteBuf finish(BatchEncoder encoder, int count, long maxTimestamp, OptionalLong deleteHorizon) {
        ByteBuf batch = encoder.batch();
        batch.setInt(RecordBatch.COUNT_AT, count).setLong(RecordBatch.MAX_TIMESTAMP_AT, maxTimestamp);
        if (deleteHorizon.isPresent()) {
            batch.setLong(RecordBatch.BASE_TIMESTAMP_AT, deleteHorizon.getAsLong())
                    .setShort(
                            RecordBatch.ATTRIBUTES_AT,
                            (RecordBatch.first(batch).attributes() & ~RecordBatch.TAKE_TIME_BIT)
                                    | RecordBatch.DELETE_HORIZON_BIT);
        }
        return encoder.finish();
    }
}
