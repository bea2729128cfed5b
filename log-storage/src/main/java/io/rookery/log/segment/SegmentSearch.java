package io.rookery.log.segment;

import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Predicate;

/** Finds batches in the first bytes of a segment, through its indexes and then on disk. */
public record SegmentSearch(Segment segment, int size) {
    /** Where the first batch or damage starts that ends after the offset; the size if there is none. */
    public int positionOf(long offset) throws IOException {
        try (CheckedScanner batches = scanFrom(offset)) {
            SegmentStretch found = batches.nextReaching(offset);
            return found == null ? size : found.from();
        }
    }

    CheckedScanner scanFrom(long offset) throws IOException {
        return SegmentView.of(segment, size, SegmentView.UNKNOWN_END).scanFrom(offset, BatchScanner.HEADERS);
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
        try (CheckedScanner batches = scanFrom(0)) {
            SegmentStretch next;
            while ((next = batches.next(CheckedScanner.HEADERS_ONLY)) != null) {
                long timestamp = next.intact() ? batches.header(next).maxTimestamp() : RecordBatch.NO_TIMESTAMP;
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
