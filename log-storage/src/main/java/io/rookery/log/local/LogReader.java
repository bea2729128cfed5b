package io.rookery.log.local;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.DamagedRange;
import io.rookery.log.LogRead;
import io.rookery.log.TimestampedOffset;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Records;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Finds records by offset or time. Slow searches hold no lock, and start again if batches went meanwhile. They check
 * every batch that they hand out.
 */
final class LogReader {
    /** Small enough to stay in the processor's cache between the read and the checksum. */
    private static final int CHECK_BYTES = 64 << 10;

    private interface Search<T> {
        T in(LogView view) throws IOException;
    }

    /** Batches up to this one, and whether more of them lie below the limit. */
    private record Span(SegmentStretch last, boolean more) {}

    private final LogContext context;
    private final LogState state;

    LogReader(LogContext context, LogState state) {
        this.context = context;
        this.state = state;
    }

    boolean isRecent(long offset) {
        if (offset >= state.endOffset() || offset < state.localStartOffset()) {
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
            requireInRange(offset, state.startOffset(), state.segments(), state.endOffset());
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
                return new LogRead(read.records(), read.more(), aborts, read.nextOffset());
            }
        }
        state.damage().requireIntact(offset);
        // A full response asks this of every partition that it leaves out.
        if (maxBytes == 0 && !atLeastOneBatch) {
            return new LogRead(Records.EMPTY, true);
        }
        return search(
                view -> read(view, offset, limitOffset, maxBytes, atLeastOneBatch, withAborts),
                stale -> stale.records().release());
    }

    Optional<TimestampedOffset> firstAtOrAfter(long timestamp) throws IOException {
        return search(view -> byTime(view).firstAtOrAfter(timestamp), stale -> {});
    }

    Optional<TimestampedOffset> largestTimestamp() throws IOException {
        return search(view -> byTime(view).largestTimestamp(), stale -> {});
    }

    List<Long> segmentOffsetsBefore(long timestamp, int limit) throws IOException {
        long nowMillis = context.clock().wallMillis();
        return search(view -> byTime(view).segmentOffsetsBefore(timestamp, limit, nowMillis), stale -> {});
    }

    @GuardedBy("state")
    private boolean isServedBy(RecentBatches recent, long offset) {
        Segment active = state.segments().active();
        return recent.covers(offset) && active.isOpen() && active.aborts().isInMemoryFrom(offset);
    }

    private LogRead read(
            LogView view, long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch, boolean withAborts)
            throws IOException {
        requireInRange(offset, view.startOffset(), view.segments(), view.endOffset());
        long limit = Math.min(limitOffset, view.endOffset());
        for (Segment segment : view.segments().from(offset)) {
            SegmentView part = view.of(segment);
            try (CheckedScanner batches =
                    part.scanFrom(offset, Math.max(BatchScanner.HEADERS, Math.min(maxBytes, CHECK_BYTES)))) {

                SegmentStretch first = batches.nextReaching(offset);
                if (first == null) {
                    continue;
                }
                if (!first.intact()) {
                    throw note(view, segment, first);
                }
                if (first.endOffset() > limit || (first.bytes() > maxBytes && !atLeastOneBatch)) {
                    return new LogRead(Records.EMPTY, first.endOffset() <= limit);
                }
                part.prefetch(first.to(), maxBytes - first.bytes());
                Span span = extend(view, part, batches, first, limit, maxBytes);
                List<AbortedTransaction> aborts = withAborts
                        ? view.segments().abortsIn(offset, span.last().endOffset())
                        : List.of();
                return new LogRead(
                        segment.slice(first.from(), span.last().to()),
                        span.more(),
                        aborts,
                        span.last().endOffset());
            }
        }
        return LogRead.EMPTY;
    }

    /** Adds to a first batch those that are intact, end by the limit and fit the bytes. */
    private Span extend(
            LogView view, SegmentView part, CheckedScanner batches, SegmentStretch first, long limit, int maxBytes)
            throws IOException {
        SegmentStretch last = first;
        while (true) {
            // If this header lies, the next read starts with it, and finds out.
            SegmentStretch next = batches.peek();
            if (next != null && (next.endOffset() > limit || next.to() - first.from() > maxBytes)) {
                return new Span(last, next.endOffset() <= limit);
            }
            next = batches.next(0);
            if (next == null) {
                return new Span(last, part.endOffset() < limit);
            }
            if (!next.intact()) {
                note(view, part.segment(), next);
                return new Span(last, true);
            }
            last = next;
        }
    }

    private TimestampSearch byTime(LogView view) {
        // Clients ask again after this error, in every version.
        return new TimestampSearch(
                view,
                (segment, damaged) -> new ApiException(
                        ErrorCode.LEADER_NOT_AVAILABLE,
                        String.valueOf(note(view, segment, damaged).getMessage())));
    }

    /** Returns what to tell a reader that needs these offsets. */
    @CanIgnoreReturnValue
    private ApiException note(LogView view, Segment segment, SegmentStretch damaged) {
        synchronized (state) {
            if (isCurrent(view)) {
                state.damage().note(segment, damaged);
            }
        }
        return state.damage().refusal(new DamagedRange(damaged.baseOffset(), damaged.endOffset()));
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
                    state.epochs(),
                    context.config().compaction().enabled(),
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

    private void requireInRange(long offset, long startOffset, LogSegments segments, long endOffset) {
        if (offset < startOffset || offset > endOffset) {
            throw new ApiException(
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "Offset " + offset + " is outside " + context.partition() + ", which spans " + startOffset + " to "
                            + endOffset + ".");
        }
        if (offset < segments.get(0).baseOffset()) {
            throw new ApiException(ErrorCode.OFFSET_MOVED_TO_TIERED_STORAGE, "The offset is no longer on this broker.");
        }
    }
}
