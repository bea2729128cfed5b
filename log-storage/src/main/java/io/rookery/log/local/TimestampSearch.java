package io.rookery.log.local;

import io.rookery.log.TimestampedOffset;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds offsets by time.
 *
 * @param onDamage gives the refusal for damage that may hide the answer
 */
record TimestampSearch(LogView view, BiFunction<Segment, SegmentStretch, ApiException> onDamage) {
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;

    Optional<TimestampedOffset> firstAtOrAfter(long timestamp) throws IOException {
        return scan(timestamp, true);
    }

    Optional<TimestampedOffset> largestTimestamp() throws IOException {
        long largest = 0;
        for (Segment segment : view.visibleSegments()) {
            largest = Math.max(largest, view.maxTimestamp(segment));
        }
        Optional<TimestampedOffset> indexed = scan(largest, true);
        // The start offset may hide the record that the indexes name, or compaction may have emptied its batch.
        return indexed.isPresent() || largest == 0 ? indexed : scan(0, false);
    }

    /** A segment's time is that of its file, and the end offset's is now. */
    List<Long> segmentOffsetsBefore(long timestamp, int limit, long nowMillis) throws IOException {
        List<Long> offsets = new ArrayList<>();
        if (view.activeSize() > 0 && (timestamp == LATEST || timestamp >= nowMillis)) {
            offsets.add(view.endOffset());
        }
        List<Segment> segments = view.visibleSegments();
        for (int index = timestamp == EARLIEST ? 0 : segments.size() - 1; index >= 0; index--) {
            Segment segment = segments.get(index);
            if (!offsets.isEmpty()
                    || timestamp == LATEST
                    || timestamp == EARLIEST
                    || view.search(segment).modifiedMillis() <= timestamp) {
                offsets.add(index == 0 ? view.startOffset() : segment.baseOffset());
            }
        }
        return offsets.stream().limit(Math.max(0, limit)).toList();
    }

    /** Among the records from this timestamp on: the first, or else the first that has the largest. */
    private Optional<TimestampedOffset> scan(long timestamp, boolean first) throws IOException {
        TimestampedOffset found = null;
        long wanted = timestamp;
        for (Segment segment : view.visibleSegments()) {
            if (view.maxTimestamp(segment) < wanted) {
                continue;
            }
            SegmentSearch search = view.search(segment);
            int from = search.positionBefore(wanted);
            try (CheckedScanner batches = scanner(segment, from)) {
                SegmentStretch next;
                while ((next = batches.nextReaching(view.startOffset())) != null) {
                    if (!next.intact() && next.to() > from) {
                        throw onDamage.apply(segment, next);
                    }
                    TimestampedOffset inBatch =
                            !next.intact() || batches.header(next).maxTimestamp() < wanted
                                    ? null
                                    : scan(batches.whole(next), wanted, first);
                    if (inBatch != null && first) {
                        return Optional.of(inBatch);
                    }
                    if (inBatch != null) {
                        found = inBatch;
                        wanted = inBatch.timestamp() + 1;
                    }
                }
            }
        }
        return Optional.ofNullable(found);
    }

    private CheckedScanner scanner(Segment segment, int from) throws IOException {
        SegmentView part = view.of(segment);
        return from > 0
                ? part.scanAt(from, BatchScanner.HEADERS)
                : part.scanFrom(view.startOffset(), BatchScanner.HEADERS);
    }

    private @Nullable TimestampedOffset scan(RecordBatch batch, long timestamp, boolean first) {
        TimestampedOffset found = null;
        try (RecordCursor records = RecordCursor.skimming(batch, Long.MAX_VALUE)) {
            while ((found == null || !first) && records.next()) {
                long wanted = found == null ? timestamp : found.timestamp() + 1;
                if (records.timestamp() >= wanted && records.offset() >= view.startOffset()) {
                    found = new TimestampedOffset(records.timestamp(), records.offset(), batch.leaderEpoch());
                }
            }
        }
        return found;
    }
}
