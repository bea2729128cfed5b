package io.rookery.protocol.records;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/**
 * Gathers a log's records in format 0 or 1, until its room is used. Headers and control batches have no place in those
 * formats, and are left out. It may stop inside a batch, so its memory does not depend on how far that inflates.
 */
public final class DownConverter {
    private final byte magic;
    private final int room;
    private final ByteBuf messages = Unpooled.buffer();
    private long nextOffset;
    private boolean full;

    /** Whatever the room, the first record is taken, so that the reader gets on. A wrapper may overrun it a little. */
    public DownConverter(byte magic, long fromOffset, int room) {
        this.magic = magic;
        this.room = room;
        nextOffset = fromOffset;
    }

    /**
     * Adds from whole batches of any format. One that cannot be converted is an {@link ApiException} only if nothing
     * comes before it; the reader meets it with its next fetch.
     */
    public void add(ByteBuf batches) {
        ByteBuf rest = batches.slice();
        try {
            while (!full && rest.isReadable()) {
                RecordBatch batch = RecordBatch.first(rest);
                requireIntact(batch);
                add(batch);
                nextOffset = Math.max(nextOffset, batch.lastOffset() + 1);
                rest.skipBytes(batch.sizeInBytes());
            }
        } catch (ApiException refusal) {
            if (!messages.isReadable()) {
                throw refusal;
            }
            full = true;
        }
    }

    /** On the heap, so they need not be released. */
    public ByteBuf messages() {
        return messages;
    }

    /** Where to read on while there are no messages yet. */
    public long nextOffset() {
        return nextOffset;
    }

    // The messages get checksums of their own, which would vouch for any damage.
    private static void requireIntact(RecordBatch batch) {
        if (!batch.hasHeader()
                || !batch.isPlausible()
                || batch.sizeInBytes() > batch.buffer().readableBytes()
                || !batch.hasValidChecksum()) {
            throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "A stored batch is damaged.");
        }
    }

    private void add(RecordBatch batch) {
        if (batch.isControl()) {
            return;
        }
        if (batch.magic() <= magic) {
            if (takes(batch.sizeInBytes())) {
                messages.writeBytes(batch.buffer(), batch.start(), batch.sizeInBytes());
            }
        } else if (batch.codec() == Codec.ZSTD) {
            throw new ApiException(
                    ErrorCode.UNSUPPORTED_COMPRESSION_TYPE, "A batch uses zstd, which this client cannot read.");
        } else if (batch.codec() == Codec.NONE) {
            addPlain(batch);
        } else if (takes(batch.sizeInBytes())) {
            addWrapper(batch);
        }
    }

    private void addPlain(RecordBatch batch) {
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (nextWanted(records) && takes(LegacyMessage.sizeOf(magic, records.key(), records.value()))) {
                LegacyMessage.write(
                        messages,
                        magic,
                        records.offset(),
                        batch.attributes(),
                        records.timestamp(),
                        records.key(),
                        records.value());
            }
        }
    }

    private void addWrapper(RecordBatch batch) {
        ByteBuf packed = Unpooled.buffer();
        ByteBuf inner = Unpooled.buffer();
        long firstOffset = -1;
        long lastOffset = -1;
        long maxTimestamp = RecordBatch.NO_TIMESTAMP;
        try (RecordCursor records = RecordCursor.open(batch);
                OutputStream deflater =
                        CodecStreams.deflate(Compression.of(batch.codec()), new ByteBufOutputStream(packed))) {
            while (!full && nextWanted(records)) {
                lastOffset = records.offset();
                firstOffset = firstOffset < 0 ? lastOffset : firstOffset;
                maxTimestamp = Math.max(maxTimestamp, records.timestamp());
                long innerOffset = magic == 0 ? lastOffset : lastOffset - firstOffset;
                LegacyMessage.write(
                        inner.clear(), magic, innerOffset, 0, records.timestamp(), records.key(), records.value());
                inner.readBytes(deflater, inner.readableBytes());
                full = (long) messages.readableBytes() + packed.readableBytes() >= room;
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        if (lastOffset < 0) {
            return;
        }
        if (magic == 0 && batch.codec() == Codec.LZ4) {
            LegacyLz4.spoil(packed);
        }
        LegacyMessage.write(messages, magic, lastOffset, batch.attributes(), maxTimestamp, null, packed);
    }

    private boolean nextWanted(RecordCursor records) {
        while (records.next()) {
            if (records.offset() >= nextOffset) {
                return true;
            }
        }
        return false;
    }

    private boolean takes(long bytes) {
        full = messages.isReadable() && messages.readableBytes() + bytes > room;
        return !full;
    }
}
