package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;

/** What one connection may have its event loop decompress in one turn, however many batches that is spread over. */
public final class InflationBudget {
    private long left = RecordBatch.CHEAP_BYTES;

    /** Returns whether the budget covers the batch. It is safe on any bytes. */
    public boolean take(ByteBuf records) {
        if (records.readableBytes() >= RecordBatch.HEADER_BYTES
                && RecordBatch.first(records).codecId() != Codec.NONE.id()) {
            left -= BatchValidator.maxInflatedBytes(records);
        }
        return left >= 0;
    }

    /** For when the loop has had time for its other connections. */
    public void refill() {
        left = RecordBatch.CHEAP_BYTES;
    }
}
