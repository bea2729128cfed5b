package io.rookery.log.segment;

import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Compares every entry of a segment's offset and time indexes with the batches, which it is shown in order.
 *
 * <p>A disagreement is usually the index's fault. But where an entry names an offset in the gap beside its batch, or in
 * a gap at the segment's end, the batch may have moved or gone, and no neighbour would show it.
 */
public final class IndexAudit {
    private static final long NONE = -1;

    private final SegmentView view;
    private final boolean closed;
    private final Cursor offsets;
    private final Cursor times;
    private final List<SegmentStretch> doubted = new ArrayList<>();
    private boolean wrong;
    private long largestTimestamp = RecordBatch.NO_TIMESTAMP;
    private long indexedTimestamp = RecordBatch.NO_TIMESTAMP;
    private SegmentStretch last;
    private long endBeforeLast;

    /** The offset that the index has for the last batch. */
    private long claimed = NONE;

    /** The caller holds the append lock, as it did for the view. It reads nothing yet. */
    public IndexAudit(SegmentView view, boolean closed) {
        this.view = view;
        this.closed = closed;
        offsets = new Cursor(view.segment().offsets);
        times = new Cursor(view.segment().times);
        last = new SegmentStretch(0, 0, view.baseOffset(), view.baseOffset(), true);
    }

    /** The header is null for damage. */
    public void add(SegmentStretch stretch, @Nullable RecordBatch header) throws IOException {
        long maxTimestamp = header == null ? RecordBatch.NO_TIMESTAMP : header.maxTimestamp();
        judgeLast(stretch.baseOffset());
        endBeforeLast = last.endOffset();
        last = stretch;
        while (offsets.hasNext() && offsets.peek().value() < stretch.to()) {
            IndexFile.Entry entry = offsets.take();
            long offset = view.baseOffset() + entry.key();
            // An old compressed message shows only its last offset, and its entry may name any.
            if (header != null && header.isOld()) {
                wrong |= entry.value() != stretch.from() || offset < endBeforeLast;
            } else if (header != null) {
                // Kafka's followers index several batches at once, under the last one's offset.
                wrong |= entry.value() != stretch.from() || offset < stretch.baseOffset() || offset >= view.endOffset();
                claimed = entry.value() == stretch.from() ? offset : claimed;
            }
        }
        while (times.hasNext() && view.baseOffset() + times.peek().value() < stretch.endOffset()) {
            indexedTimestamp = times.take().key();
            wrong |= stretch.intact() && indexedTimestamp != maxTimestamp;
        }
        largestTimestamp = Math.max(largestTimestamp, maxTimestamp);
    }

    /** Called after the last batch. Returns the stretches that the offset index puts in doubt. */
    public List<SegmentStretch> finish() throws IOException {
        judgeLast(view.endOffset());
        if (offsets.hasNext() && offsets.peek().value() >= view.size()) {
            long offset = view.baseOffset() + offsets.peek().key();
            if (offset >= last.endOffset() && offset < view.endOffset()) {
                doubt(new SegmentStretch(view.size(), view.size(), last.endOffset(), view.endOffset(), false));
            }
        }
        wrong |= offsets.hasNext() || times.hasNext() || (closed && indexedTimestamp < largestTimestamp);
        return doubted;
    }

    /** Whether the indexes must be rebuilt. */
    public boolean isWrong() {
        return wrong;
    }

    private void judgeLast(long nextBaseOffset) {
        boolean inGapBefore = claimed >= endBeforeLast && claimed < last.baseOffset();
        boolean inGapAfter = claimed >= last.endOffset() && claimed < nextBaseOffset;

        if (claimed != NONE && (inGapBefore || inGapAfter)) {
            doubt(new SegmentStretch(last.from(), last.to(), endBeforeLast, nextBaseOffset, false));
        }
        claimed = NONE;
    }

    private void doubt(SegmentStretch stretch) {
        SegmentStretch before = doubted.isEmpty() ? null : doubted.get(doubted.size() - 1);
        if (before != null && before.to() == stretch.from()) {
            doubted.set(
                    doubted.size() - 1,
                    new SegmentStretch(before.from(), stretch.to(), before.baseOffset(), stretch.endOffset(), false));
        } else {
            doubted.add(stretch);
        }
    }

    /** The entries that an index had when the audit began. */
    private final class Cursor {
        private final IndexFile index;
        private final Deque<IndexFile.Entry> ahead = new ArrayDeque<>();
        private final int count;
        private int slot;
        private long lastKey = IndexFile.Entry.NONE.key();

        Cursor(IndexFile index) {
            this.index = index;
            count = index.count();
        }

        boolean hasNext() throws IOException {
            if (ahead.isEmpty() && slot < count) {
                try {
                    ahead.addAll(index.entries(slot, count));
                } catch (IOException failure) {
                    BadSectors.requireLocal(index.file(), failure);
                    wrong = true;
                }
                slot = ahead.isEmpty() ? count : slot + ahead.size();
            }
            return !ahead.isEmpty();
        }

        IndexFile.Entry peek() {
            return ahead.getFirst();
        }

        IndexFile.Entry take() {
            IndexFile.Entry entry = ahead.removeFirst();
            wrong |= entry.key() <= lastKey;
            lastKey = entry.key();
            return entry;
        }
    }
}
