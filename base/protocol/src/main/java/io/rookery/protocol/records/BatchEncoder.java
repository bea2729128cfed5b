package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Compresses encoded records into a new batch, whose header starts as a copy of another. */
final class BatchEncoder implements AutoCloseable {
    private final ByteBuf target = Unpooled.buffer();
    private final OutputStream deflater;
    private boolean closed;

    BatchEncoder(RecordBatch model, Compression compression) {
        target.writeBytes(model.buffer(), model.start(), RecordBatch.HEADER_BYTES);
        target.setShort(
                RecordBatch.ATTRIBUTES_AT,
                (model.attributes() & ~RecordBatch.CODEC_BITS)
                        | compression.codec().id());
        try {
            deflater = CodecStreams.deflate(compression, new ByteBufOutputStream(target));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The batch so far, whose header may be changed until {@link #finish}. */
    ByteBuf batch() {
        return target;
    }

    void write(ByteBuf records) {
        try {
            records.getBytes(records.readerIndex(), deflater, records.readableBytes());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    ByteBuf finish() {
        close();
        target.setInt(RecordBatch.LENGTH_AT, target.readableBytes() - RecordBatch.PREFIX_BYTES);
        RecordBatch.first(target).updateChecksum();
        return target;
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            deflater.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
