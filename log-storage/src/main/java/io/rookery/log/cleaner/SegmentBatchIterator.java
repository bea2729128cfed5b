package io.rookery.log.cleaner;

import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Walks the checked batches of segments that no longer change, and can pause between any two. */
final class SegmentBatchIterator implements AutoCloseable {
    private final Iterator<Segment> segments;
    private final long fromOffset;
    private final int readBytes;
    private @Nullable BatchScanner scanner;

    SegmentBatchIterator(List<Segment> segments, long fromOffset, int readBytes) {
        this.segments = segments.iterator();
        this.fromOffset = fromOffset;
        this.readBytes = readBytes;
    }

    /** Null at the end. The batch is valid until the next call; a damaged one is an {@link ApiException}. */
    @Nullable
    RecordBatch next() throws IOException {
        while (scanner == null || !scanner.next()) {
            close();
            if (!segments.hasNext()) {
                return null;
            }
            Segment segment = segments.next();
            int from = fromOffset > segment.baseOffset()
                    ? new SegmentSearch(segment, segment.size()).positionOf(fromOffset)
                    : 0;
            scanner = segment.scan(from, segment.size(), readBytes);
        }
        return scanner.whole();
    }

    @Override
    public void close() {
        if (scanner != null) {
            scanner.close();
            scanner = null;
        }
    }
}
