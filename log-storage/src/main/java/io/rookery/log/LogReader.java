package io.rookery.log;

import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.RecordCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds records by offset or time. Slow searches hold no lock, and start again if batches went meanwhile. */
final class LogReader {
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;

    /** The log at one moment. */
    private record View(Segments segments, int activeSize, long startOffset, long endOffset, int generation) {
        SegmentSearch search(Segment segment) {
            return new SegmentSearch(segment, segment == segments.active() ? activeSize : segment.size());
        }
    }

    private interface Search<T> {
        T in(View view) throws IOException;
    }

    private final LogState log;

    LogReader(LogState log) {
        this.log = log;
    }

    boolean isRecent(long offset) {
        if (offset >= log.endOffset || offset < log.startOffset) {
            return true;
        }
        synchronized (log) {
            return log.recent != null
                    && log.recent.covers(offset)
                    && log.segments.active().isOpen();
        }
    }

    LogRead read(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch) throws IOException {
        synchronized (log) {
            log.requireUsable();
            requireInRange(offset, log.startOffset, log.endOffset);
            if (offset >= Math.min(limitOffset, log.endOffset)) {
                return LogRead.EMPTY;
            }
            if (log.recent != null
                    && log.recent.covers(offset)
                    && log.segments.active().isOpen()) {
                return log.recent.read(offset, limitOffset, maxBytes, atLeastOneBatch);
            }
        }
        return search(
                view -> read(view, offset, limitOffset, maxBytes, atLeastOneBatch),
                stale -> stale.records().release());
    }

    Optional<TimestampedOffset> firstAtOrAfter(long timestamp) throws IOException {
        return search(view -> firstAtOrAfter(view, timestamp), stale -> {});
    }

    Optional<TimestampedOffset> largestTimestamp() throws IOException {
        return search(this::largestTimestamp, stale -> {});
    }

    List<Long> segmentOffsetsBefore(long timestamp, int limit) throws IOException {
        return search(view -> segmentOffsetsBefore(view, timestamp, limit), stale -> {});
    }

    private LogRead read(View view, long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch)
            throws IOException {
        requireInRange(offset, view.startOffset(), view.endOffset());
        long limit = Math.min(limitOffset, view.endOffset());
        List<Segment> segments = view.segments().from(offset);
        for (int index = 0; index < segments.size(); index++) {
            SegmentSearch search = view.search(segments.get(index));
            int from = search.positionOf(offset);
            if (from < search.size()) {
                SegmentSearch.Span span = search.span(from, limit, maxBytes, atLeastOneBatch);
                boolean laterSegment =
                        index + 1 < segments.size() && segments.get(index + 1).baseOffset() < limit;
                boolean more = span.to() < search.size() ? !span.reachesLimit() : laterSegment;
                return new LogRead(span.to() == from ? Records.EMPTY : prefetched(search.segment(), span), more);
            }
        }
        return LogRead.EMPTY;
    }

    private Records prefetched(Segment segment, SegmentSearch.Span span) throws IOException {
        Records.InFile slice = segment.slice(span.from(), span.to());
        try {
            log.services.disk().prefetch(slice.file(), slice.position(), slice.sizeInBytes());
            return slice;
        } catch (IOException failure) {
            slice.release();
            throw failure;
        }
    }

    private Optional<TimestampedOffset> firstAtOrAfter(View view, long timestamp) throws IOException {
        for (Segment segment : view.segments().from(view.startOffset())) {
            if (segment.maxTimestamp() < timestamp) {
                continue;
            }
            SegmentSearch search = view.search(segment);
            int from = Math.max(search.positionBefore(timestamp), search.positionOf(view.startOffset()));
            try (BatchScanner batches = segment.scan(from, search.size(), BatchScanner.HEADERS)) {
                while (batches.next()) {
                    Optional<TimestampedOffset> found = batches.header().maxTimestamp() < timestamp
                            ? Optional.empty()
                            : firstIn(batches.whole(), timestamp, view.startOffset());
                    if (found.isPresent()) {
                        return found;
                    }
                }
            }
        }
        return Optional.empty();
    }

    private static Optional<TimestampedOffset> firstIn(RecordBatch batch, long timestamp, long startOffset) {
        try (RecordCursor records = RecordCursor.open(batch)) {
            while (records.next()) {
                if (records.timestamp() >= timestamp && records.offset() >= startOffset) {
                    return Optional.of(
                            new TimestampedOffset(records.timestamp(), records.offset(), batch.leaderEpoch()));
                }
            }
        }
        return Optional.empty();
    }

    private Optional<TimestampedOffset> largestTimestamp(View view) throws IOException {
        long largest = RecordBatch.NO_TIMESTAMP;
        for (Segment segment : view.segments().from(view.startOffset())) {
            largest = Math.max(largest, segment.maxTimestamp());
        }
        Optional<TimestampedOffset> found = largest < 0 ? Optional.empty() : firstAtOrAfter(view, largest);
        return largest < 0 || found.isPresent() ? found : largestByScan(view);
    }

    /** For when the indexed record is hidden by the start offset, compacted away, or newer than the view. */
    private Optional<TimestampedOffset> largestByScan(View view) throws IOException {
        Optional<TimestampedOffset> best = Optional.empty();
        long wanted = 0;
        List<Segment> segments = view.segments().from(view.startOffset());
        for (Segment segment : segments) {
            SegmentSearch search = view.search(segment);
            int from = segment.maxTimestamp() < wanted ? search.size() : search.positionOf(view.startOffset());
            try (BatchScanner batches = segment.scan(from, search.size(), BatchScanner.HEADERS)) {
                while (batches.next()) {
                    while (batches.header().maxTimestamp() >= wanted && wanted >= 0) {
                        Optional<TimestampedOffset> later = firstIn(batches.whole(), wanted, view.startOffset());
                        if (later.isEmpty()) {
                            break;
                        }
                        best = later;
                        wanted = later.get().timestamp() + 1;
                    }
                }
            }
        }
        return best;
    }

    /** A segment's time is that of its file, and the end offset's is now. */
    private List<Long> segmentOffsetsBefore(View view, long timestamp, int limit) throws IOException {
        List<Long> offsets = new ArrayList<>();
        if (view.activeSize() > 0
                && (timestamp == LATEST || timestamp >= log.services.clock().wallMillis())) {
            offsets.add(view.endOffset());
        }
        List<Segment> segments = view.segments().from(view.startOffset());
        for (int index = timestamp == EARLIEST ? 0 : segments.size() - 1; index >= 0; index--) {
            Segment segment = segments.get(index);
            if (!offsets.isEmpty()
                    || timestamp == LATEST
                    || timestamp == EARLIEST
                    || view.search(segment).modifiedMillis() <= timestamp) {
                offsets.add(Math.max(segment.baseOffset(), view.startOffset()));
            }
        }
        return offsets.stream().limit(Math.max(0, limit)).toList();
    }

    private <T> T search(Search<T> search, Consumer<T> discard) throws IOException {
        while (true) {
            View view = view();
            try {
                T found = search.in(view);
                if (isCurrent(view)) {
                    return found;
                }
                discard.accept(found);
            } catch (IOException | ApiException failure) {
                if (isCurrent(view)) {
                    throw failure;
                }
            }
        }
    }

    private View view() {
        synchronized (log) {
            log.requireUsable();
            return new View(log.segments, log.segments.active().size(), log.startOffset, log.endOffset, log.generation);
        }
    }

    private boolean isCurrent(View view) {
        synchronized (log) {
            return view.generation() == log.generation;
        }
    }

    private void requireInRange(long offset, long startOffset, long endOffset) {
        if (offset < startOffset || offset > endOffset) {
            throw new ApiException(
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "Offset " + offset + " is outside " + log.partition + ", which spans " + startOffset + " to "
                            + endOffset + ".");
        }
    }
}
