package io.rookery.log.segment;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.LongToIntFunction;

/**
 * A segment at one moment, with what its log knows about the batches that it should hold.
 *
 * @param endOffset where the next segment starts or the log ends; {@link #UNKNOWN_END} if only the batches can tell
 * @param epochs gives the leader epoch at an offset, or -1
 * @param compacted whether gaps between the batches are to be expected
 * @param cuts how often the segment had been cut
 */
public record SegmentView(
        Segment segment, int size, long endOffset, LongToIntFunction epochs, boolean compacted, int cuts) {
    public static final long UNKNOWN_END = Long.MAX_VALUE;

    /** For a segment of which nothing else is known. */
    public static SegmentView of(Segment segment, int size, long endOffset) {
        return new SegmentView(segment, size, endOffset, offset -> -1, true, segment.cuts());
    }

    public long baseOffset() {
        return segment.baseOffset();
    }

    /**
     * Starts a little before the batch that holds the offset. The batch before it is what shows that its offset is
     * right.
     */
    public CheckedScanner scanFrom(long offset, int readBytes) throws IOException {
        return scanAt(positionBefore(offset), readBytes);
    }

    /** The position is 0, or one that the offset index names. */
    public CheckedScanner scanAt(int position, int readBytes) throws IOException {
        CachedFile data = segment.data;
        return scan(data.acquire(), data::release, position, readBytes);
    }

    /** Reads all of it from the device, and leaves the page cache alone. */
    public CheckedScanner scanUncached(int readBytes) throws IOException {
        CachedFile data = segment.data;
        DiskFile file = data.disk().openUncached(data.path());
        return scan(file, () -> data.closeQuietly(file), 0, readBytes);
    }

    /** Whatever the file holds there. Empty if a sector of it cannot be read now. */
    public Optional<ByteBuf> bytesIfReadable(int position, int length) throws IOException {
        CachedFile data = segment.data;
        byte[] bytes = new byte[length];
        var sectors = new BadSectors(data, data.acquire());
        try {
            sectors.read(ByteBuffer.wrap(bytes), position);
        } finally {
            data.release();
        }
        return sectors.hasMetAny() ? Optional.empty() : Optional.of(Unpooled.wrappedBuffer(bytes));
    }

    /** Asks the device for a stretch in one go. If it cannot be read, a scan finds the place. */
    public void prefetch(int position, int maxBytes) throws IOException {
        int length = Math.min(maxBytes, size - position);
        if (length <= 0) {
            return;
        }
        CachedFile data = segment.data;
        DiskFile file = data.acquire();
        try {
            data.disk().prefetch(file, position, length);
        } catch (IOException failure) {
            BadSectors.requireLocal(data, failure);
        } finally {
            data.release();
        }
    }

    private CheckedScanner scan(DiskFile file, Runnable release, int position, int readBytes) {
        CachedFile data = segment.data;
        var batches = new BatchScanner(data, new BadSectors(data, file)::read, release, position, size, readBytes);
        return new CheckedScanner(this, batches);
    }

    private int positionBefore(long offset) throws IOException {
        if (offset <= baseOffset()) {
            return 0;
        }
        try {
            return new IndexCheck(segment, size).position(entry -> entry.key() < offset - baseOffset());
        } catch (IOException failure) {
            BadSectors.requireLocal(segment.data, failure);
            return 0;
        }
    }
}
