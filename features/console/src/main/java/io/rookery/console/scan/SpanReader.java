package io.rookery.console.scan;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.records.RecordCursor;
import io.rookery.protocol.records.RecordMatcher;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;

/** Takes the matching records out of one step's fetches, and works out what is left of each span. It does no I/O. */
final class SpanReader {
    // Small batches can inflate to much more than the fetch's limit.
    static final long MAX_EXAMINED_BYTES = 32 << 20;
    private static final int INFLATION = (int) (MAX_EXAMINED_BYTES / RecordFetch.MAX_BYTES);
    static final int RECORD_OVERHEAD_BYTES = 16;
    private static final long LATEST_RANKED_TIME = 1L << 52;
    private static final int MAX_GROWTH = 16;

    private final RecordMatcher matcher;
    private final int quota;
    private final int partitionBytes;
    private final BiConsumer<Integer, String> problems;
    private final List<ShownRecord> found = new ArrayList<>();
    private long examinedBytes;

    /**
     * @param quota how many records it takes from one span
     * @param partitionBytes how many bytes were asked for in each
     */
    SpanReader(RecordMatcher matcher, int quota, int partitionBytes, BiConsumer<Integer, String> problems) {
        this.matcher = matcher;
        this.quota = quota;
        this.partitionBytes = partitionBytes;
        this.problems = problems;
    }

    List<ShownRecord> found() {
        return found;
    }

    ScanSpan forwards(ScanSpan span, List<FetchedBatch> batches) {
        var pass = new Pass(span, false);
        pass.read(batches);
        found.addAll(pass.kept);
        return new ScanSpan(span.partition(), pass.next, span.high(), span.window(), pass.rank);
    }

    /** The batches start at the span's window. Unless they reach its end, they only show that it was too wide. */
    ScanSpan backwards(ScanSpan span, List<FetchedBatch> batches) {
        long from = span.fetchOffset(true);
        long examinedBefore = examinedBytes;
        var pass = new Pass(span, true);
        pass.read(batches);
        if (pass.next < span.high()) {
            long window = pass.next == from ? span.window() : pass.next - from;
            return new ScanSpan(span.partition(), span.low(), span.high(), window, span.rank());
        }
        long rank = span.rank();
        for (Iterator<ShownRecord> newest = pass.kept.descendingIterator(); newest.hasNext(); ) {
            ShownRecord record = newest.next();
            rank = Math.max(rank, -timeOf(record.timestamp()));
            found.add(record.ranked(rank));
        }
        if (pass.overflowed) {
            return new ScanSpan(
                    span.partition(), span.low(), pass.kept.getFirst().offset(), span.window(), rank);
        }
        long reached = Math.min(from, pass.firstOffset);
        double weight = Math.max(pass.fetchedBytes, (examinedBytes - examinedBefore) / INFLATION);
        // Somewhat less than would just fit, since a window that is too wide is read for nothing.
        double growth = Math.min(MAX_GROWTH, 0.75 * partitionBytes / weight);
        return new ScanSpan(
                span.partition(),
                span.low(),
                reached,
                Math.max(1, (long) ((span.high() - reached) * growth)),
                Math.max(rank, pass.firstRank));
    }

    private static long timeOf(long timestamp) {
        return Math.max(0, Math.min(LATEST_RANKED_TIME, timestamp));
    }

    /** One walk through a span's batches. Forwards it keeps the first matches, and backwards the last. */
    private final class Pass {
        private final ScanSpan span;
        private final boolean goesBack;
        private final Deque<ShownRecord> kept = new ArrayDeque<>();
        private long next;
        private long rank;
        private long firstOffset = Long.MAX_VALUE;
        private long firstRank = ScanSpan.UNREAD;
        private long fetchedBytes;
        private boolean overflowed;

        Pass(ScanSpan span, boolean goesBack) {
            this.span = span;
            this.goesBack = goesBack;
            next = span.fetchOffset(goesBack);
            rank = span.rank();
        }

        void read(List<FetchedBatch> batches) {
            for (FetchedBatch batch : batches) {
                if (next >= span.high() || examinedBytes >= MAX_EXAMINED_BYTES || isFull()) {
                    return;
                }
                fetchedBytes += batch.batch().sizeInBytes();
                if (batch.batch().isControl() || readsToEnd(batch)) {
                    next = Math.min(span.high(), Math.max(next, batch.batch().lastOffset() + 1));
                }
            }
        }

        private boolean readsToEnd(FetchedBatch batch) {
            try (var record = RecordCursor.open(batch.batch())) {
                while (record.next() && record.offset() < span.high()) {
                    examinedBytes += RECORD_OVERHEAD_BYTES + record.sizeInBytes();
                    if (record.offset() >= span.low()) {
                        examine(batch, record);
                        if (isFull()) {
                            next = record.offset() + 1;
                            return false;
                        }
                    }
                }
            } catch (ApiException unreadable) {
                problems.accept(
                        span.partition(),
                        "The batch that ends at offset %d was passed over. %s"
                                .formatted(batch.batch().lastOffset(), unreadable.getMessage()));
            }
            return true;
        }

        private void examine(FetchedBatch batch, RecordCursor record) {
            if (record.offset() < firstOffset) {
                firstOffset = record.offset();
                firstRank = -timeOf(record.timestamp());
            }
            rank = Math.max(rank, timeOf(record.timestamp()));
            if (matcher.matches(record)) {
                kept.add(ShownRecord.listed(span.partition(), batch, record).ranked(rank));
                if (kept.size() > quota) {
                    kept.remove();
                    overflowed = true;
                }
            }
        }

        private boolean isFull() {
            return !goesBack && kept.size() == quota;
        }
    }
}
