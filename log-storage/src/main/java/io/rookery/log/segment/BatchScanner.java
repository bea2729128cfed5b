package io.rookery.log.segment;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Walks the batches in a stretch of a segment, and reads no more of them than it is asked for. */
public final class BatchScanner implements AutoCloseable {
    /** Enough for the batches between two index entries. */
    public static final int HEADERS = 8 << 10;

    public static final int CONTENT = 256 << 10;

    private static final int CHECKSUM_AT = 17;
    private static final int CHECKED_FROM = 21;
    private static final int OLD_CHECKSUM_AT = 12;
    private static final int OLD_CHECKED_FROM = 16;

    private final CachedFile source;
    private final DiskFile file;
    private final int limit;
    private final int readBytes;
    private ByteBuf window = Unpooled.EMPTY_BUFFER;
    private int windowStart;
    private int position;
    private int batchBytes;

    BatchScanner(CachedFile source, int position, int limit, int readBytes) throws IOException {
        this.source = source;
        this.file = source.acquire();
        this.position = position;
        this.limit = limit;
        this.readBytes = readBytes;
    }

    /** Moves to the next batch; false at the end. Bytes that are no batch are an {@link ApiException}. */
    public boolean next() throws IOException {
        if (tryNext()) {
            return true;
        }
        if (position < limit) {
            throw damaged();
        }
        return false;
    }

    /** Where the current batch starts, or where the walk stopped. */
    public int position() {
        return position;
    }

    /** Valid until the next call of any method that reads. */
    public RecordBatch header() throws IOException {
        return view(Math.min(RecordBatch.HEADER_BYTES, limit - position));
    }

    /** The header with its records, once their checksum is found right. Valid as long as {@link #header}. */
    public RecordBatch whole() throws IOException {
        if (!hasValidChecksum()) {
            throw damaged();
        }
        return view(batchBytes);
    }

    /** All that the producers' state needs of the batch. Valid as long as {@link #header}. */
    public RecordBatch headerOrMarker() throws IOException {
        RecordBatch header = header();
        return header.isControl() ? whole() : header;
    }

    @Override
    public void close() {
        source.release();
    }

    /** As {@link #next}, but also false at bytes that are no batch. */
    public boolean tryNext() throws IOException {
        position += batchBytes;
        batchBytes = 0;
        if (limit - position < RecordBatch.MIN_BYTES) {
            return false;
        }
        RecordBatch batch = header();
        int size = batch.sizeInBytes();
        if (!batch.isPlausible() || size > limit - position) {
            return false;
        }
        batchBytes = size;
        return true;
    }

    boolean hasValidChecksum() throws IOException {
        return header().isOld()
                ? matches(new CRC32(), OLD_CHECKSUM_AT, OLD_CHECKED_FROM, batchBytes)
                : matches(new CRC32C(), CHECKSUM_AT, CHECKED_FROM, batchBytes);
    }

    /** Reads piece by piece: a damaged length must not decide how much memory is taken. */
    private boolean matches(Checksum checksum, int checksumAt, int from, int size) throws IOException {
        int done = Math.min(size, readBytes);
        int at = load(position, done);
        int expected = window.getInt(at + checksumAt);
        checksum.update(window.array(), at + from, done - from);
        while (done < size) {
            int length = Math.min(size - done, readBytes);
            at = load(position + done, length);
            checksum.update(window.array(), at, length);
            done += length;
        }
        return (int) checksum.getValue() == expected;
    }

    private RecordBatch view(int length) throws IOException {
        int at = load(position, length);
        return new RecordBatch(window, at);
    }

    /** Makes the window cover a stretch of the file, and returns where that starts in it. */
    private int load(int from, int length) throws IOException {
        if (from < windowStart || from + length > windowStart + window.writerIndex()) {
            int count = Math.min(Math.max(length, readBytes), limit - from);
            if (count > window.capacity()) {
                window = Unpooled.wrappedBuffer(new byte[count]);
            }
            file.read(ByteBuffer.wrap(window.array(), 0, count), from);
            window.writerIndex(count);
            windowStart = from;
        }
        return from - windowStart;
    }

    private ApiException damaged() {
        return new ApiException(
                ErrorCode.CORRUPT_MESSAGE, "%s holds no intact batch at byte %d.".formatted(source.path(), position));
    }
}
