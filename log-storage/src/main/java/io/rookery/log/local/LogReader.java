package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.LogRead;
import io.rookery.log.TimestampedOffset;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds records by offset or time. Slow searches hold no lock, and start again if batches went meanwhile. */
final class LogReader {

    private interface Search<T> {
        T in(LogView view) throws IOException;
    }

    private final LogContext context;
    private final LogState state;

    LogReader(LogContext context, LogState state) {
        this.context = context;
        this.state = state;
    }

    boolean isRecent(long offset) {
        if (offset >= state.endOffset() || offset < state.startOffset()) {
            return true;
        }
        synchronized (state) {
            RecentBatches recent = state.recent();
            return recent != null && isServedBy(recent, offset);
        }
    }

    LogRead read(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch, boolean withAborts)
            throws IOException {
        synchronized (state) {
            context.requireUsable();
            requireInRange(offset, state.startOffset(), state.endOffset());
            if (offset >= Math.min(limitOffset, state.endOffset())) {
                return LogRead.EMPTY;
            }
            RecentBatches recent = state.recent();
            if (recent != null && isServedBy(recent, offset)) {
                if (!withAborts) {
                    return recent.read(offset, limitOffset, maxBytes, atLeastOneBatch);
                }
                List<AbortedTransaction> aborts = state.segments().abortsIn(offset, limitOffset);
                LogRead read = recent.read(offset, limitOffset, maxBytes, atLeastOneBatch);
                return new LogRead(read.records(), read.more(), aborts);
            }
        }
        // A full response asks this of every partition that it leaves out.
        if (maxBytes == 0 && !atLeastOneBatch) {
            return new LogRead(Records.EMPTY, true);
        }
        return search(
                view -> read(view, offset, limitOffset, maxBytes, atLeastOneBatch, withAborts),
                stale -> stale.records().release());
    }

    Optional<TimestampedOffset> firstAtOrAfter(long timestamp) throws IOException {
        return search(view -> new TimestampSearch(view).firstAtOrAfter(timestamp), stale -> {});
    }

    Optional<TimestampedOffset> largestTimestamp() throws IOException {
        return search(view -> new TimestampSearch(view).largestTimestamp(), stale -> {});
    }

    List<Long> segmentOffsetsBefore(long timestamp, int limit) throws IOException {
        long nowMillis = context.clock().wallMillis();
        return search(view -> new TimestampSearch(view).segmentOffsetsBefore(timestamp, limit, nowMillis), stale -> {});
    }

    @GuardedBy("state")
    private boolean isServedBy(RecentBatches recent, long offset) {
        Segment active = state.segments().active();
        return recent.covers(offset) && active.isOpen() && active.aborts().isInMemoryFrom(offset);
    }

    private LogRead read(
            LogView view, long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch, boolean withAborts)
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
                if (span.to() == from) {
                    return new LogRead(Records.EMPTY, more);
                }
                long end = Math.min(
                        span.nextOffset(),
                        laterSegment ? segments.get(index + 1).baseOffset() : limit);
                List<AbortedTransaction> aborts = withAborts ? view.segments().abortsIn(offset, end) : List.of();
                return new LogRead(prefetched(search.segment(), span), more, aborts);
            }
        }
        return LogRead.EMPTY;
    }

    private Records prefetched(Segment segment, SegmentSearch.Span span) throws IOException {
        Records.InFile slice = segment.slice(span.from(), span.to());
        try {
            context.disk().prefetch(slice.file(), slice.position(), slice.sizeInBytes());
            return slice;
        } catch (IOException failure) {
            slice.release();
            throw failure;
        }
    }

    private <T> T search(Search<T> search, Consumer<T> discard) throws IOException {
        while (true) {
            LogView view = view();
            try {
                T found = search.in(view);
                if (isCurrent(view)) {
                    return found;
                }
                discard.accept(found);
            } catch (IOException | ApiException failure) {
                if (failure instanceof IOException ? isCurrentAfterAnyMove(view) : isCurrent(view)) {
                    throw failure;
                }
            }
        }
    }

    private LogView view() throws IOException {
        synchronized (state) {
            context.requireUsable();
            Segment active = state.segments().active();
            return new LogView(
                    state.segments(),
                    active.size(),
                    active.maxTimestamp(),
                    state.startOffset(),
                    state.endOffset(),
                    state.generation());
        }
    }

    /** A log that changes directories loses its old files a little before it has the new ones. */
    private boolean isCurrentAfterAnyMove(LogView view) {
        synchronized (context.rollLock()) {
            return isCurrent(view);
        }
    }

    private boolean isCurrent(LogView view) {
        synchronized (state) {
            return view.generation() == state.generation();
        }
    }

    private void requireInRange(long offset, long startOffset, long endOffset) {
        if (offset < startOffset || offset > endOffset) {
            throw new ApiException(
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "Offset " + offset + " is outside " + context.partition() + ", which spans " + startOffset + " to "
                            + endOffset + ".");
        }
    }
}
