package io.rookery.log.segment;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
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

    /** Fills a buffer from a position of the file. */
    interface Reader {
        void read(ByteBuffer target, long position) throws IOException;
    }

    private final CachedFile source;
    private final Reader file;
    private final Runnable release;
    private final int limit;
    private final int readBytes;
    private ByteBuf window = Unpooled.EMPTY_BUFFER;
    private int windowStart;
    private int position;
    private int batchBytes;

    BatchScanner(CachedFile source, int position, int limit, int readBytes) throws IOException {
        this(source, source.acquire()::read, source::release, position, limit, readBytes);
    }

    BatchScanner(CachedFile source, Reader file, Runnable release, int position, int limit, int readBytes) {
        this.source = source;
        this.file = file;
        this.release = release;
        this.position = position;
        this.limit = limit;
        this.readBytes = readBytes;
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
        release.run();
    }

    /** Moves to the next batch; false at the end, and at bytes that are no batch. */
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

    /** Makes the next batch the one that starts here. */
    void seek(int next) {
        position = next;
        batchBytes = 0;
    }

    /** A stretch of the file, whatever it holds. Valid as long as {@link #header}. */
    ByteBuf bytes(int from, int length) throws IOException {
        int at = load(from, length);
        return window.slice(at, length);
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
