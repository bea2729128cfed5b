package io.rookery.log.segment;

import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Predicate;

/** Finds batches in the first bytes of a segment, through its indexes and then on disk. */
public record SegmentSearch(Segment segment, int size) {
    /**
     * A stretch of whole batches, and whether an offset limit ends it.
     *
     * @param nextOffset where the batch after it starts; {@link Long#MAX_VALUE} if the segment has none
     */
    public record Span(int from, int to, boolean reachesLimit, long nextOffset) {}

    /** Where the first batch that ends at or after the offset starts; the size if there is none. */
    public int positionOf(long offset) throws IOException {
        int indexed = indexedPosition(entry -> entry.key() <= offset - segment.baseOffset());
        try (BatchScanner batches = segment.scan(indexed, size, BatchScanner.HEADERS)) {
            while (batches.next()) {
                if (batches.header().lastOffset() >= offset) {
                    break;
                }
            }
            return batches.position();
        }
    }

    /** The batches from a position on that end below the limit and fit the bytes. */
    public Span span(int from, long limitOffset, int maxBytes, boolean atLeastOneBatch) throws IOException {
        long maxEnd = (long) from + maxBytes;
        int indexed =
                indexedPosition(entry -> entry.value() <= maxEnd && entry.key() < limitOffset - segment.baseOffset());
        try (BatchScanner batches = segment.scan(Math.max(from, indexed), size, BatchScanner.HEADERS)) {
            while (batches.next()) {
                RecordBatch batch = batches.header();
                boolean reachesLimit = batch.lastOffset() >= limitOffset;
                boolean fits = batches.position() + batch.sizeInBytes() <= maxEnd
                        || (atLeastOneBatch && batches.position() == from);
                if (reachesLimit || !fits) {
                    return new Span(from, batches.position(), reachesLimit, batch.baseOffset());
                }
            }
            return new Span(from, size, false, Long.MAX_VALUE);
        }
    }

    /** A position at or before the first record that has at least this timestamp. */
    public int positionBefore(long timestamp) throws IOException {
        IndexFile.Entry time = segment.times.lastWhere(entry -> entry.key() <= timestamp);
        return time.isPresent() && new IndexCheck(segment, size).trustsTime(time)
                ? indexedPosition(entry -> entry.key() <= time.value())
                : 0;
    }

    /** The largest timestamp of the first batch; negative if there is none. */
    public long firstTimestamp() throws IOException {
        if (size == 0) {
            return RecordBatch.NO_TIMESTAMP;
        }
        try (BatchScanner batches = segment.scan(0, size, RecordBatch.HEADER_BYTES)) {
            return batches.tryNext() ? batches.header().maxTimestamp() : RecordBatch.NO_TIMESTAMP;
        }
    }

    /** The largest timestamp, or else when the file was last written. */
    public long latestMillis() throws IOException {
        long timestamp = segment.maxTimestamp();
        return timestamp >= 0 ? timestamp : modifiedMillis();
    }

    /** The largest of the batches' largest timestamps that is not above the limit; negative if there is none. */
    public long largestTimestampUpTo(long limit) throws IOException {
        TimestampGap known = segment.timestampGap();
        if (known.size() == size && known.contains(limit)) {
            return known.below();
        }
        long below = RecordBatch.NO_TIMESTAMP;
        long above = Long.MAX_VALUE;
        try (BatchScanner batches = segment.scan(0, size, BatchScanner.HEADERS)) {
            while (batches.tryNext()) {
                long timestamp = batches.header().maxTimestamp();
                if (timestamp <= limit) {
                    below = Math.max(below, timestamp);
                } else {
                    above = Math.min(above, timestamp);
                }
            }
        }
        segment.noteTimestampGap(new TimestampGap(size, below, above));
        return below;
    }

    public long modifiedMillis() throws IOException {
        Path path = segment.data.path();
        return segment.data
                .disk()
                .status(path)
                .orElseThrow(() -> new NoSuchFileException(path.toString()))
                .modifiedMillis();
    }

    private int indexedPosition(Predicate<IndexFile.Entry> test) throws IOException {
        return new IndexCheck(segment, size).position(test);
    }
}
