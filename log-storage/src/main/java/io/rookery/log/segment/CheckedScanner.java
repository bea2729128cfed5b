package io.rookery.log.segment;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.protocol.records.UpConverter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Walks a segment's batches, tells the intact ones from the damaged, and finds its way past the damage.
 *
 * <p>A batch's checksum covers neither its offset nor its leader epoch. The offset must fit between those of its
 * neighbours, and the epoch must be the one in the log's history. A wrong length or format fails the checksum.
 */
public final class CheckedScanner implements AutoCloseable {
    /** For {@link #next}: no batch's records are needed. */
    public static final long HEADERS_ONLY = Long.MAX_VALUE;

    private record Header(int from, int to, long baseOffset, long endOffset, int epoch, boolean isOld) {}

    private final SegmentView view;
    private final BatchScanner batches;
    private int position;
    private long nextOffset;
    private @Nullable Header previous;

    /** True at a start in the middle, where the end of the batch before is not known. */
    private boolean lacksPredecessor;

    CheckedScanner(SegmentView view, BatchScanner batches) {
        this.view = view;
        this.batches = batches;
        position = batches.position();
        nextOffset = view.baseOffset();
        lacksPredecessor = position > 0;
    }

    /**
     * The next intact batch or damaged stretch; null at the end. A walk that starts at damage goes back to the
     * segment's start, to learn where that begins.
     *
     * @param neededFrom a batch below this offset passes unread if the next one starts where it ends
     */
    public @Nullable SegmentStretch next(long neededFrom) throws IOException {
        if (position >= view.size()) {
            return null;
        }
        Header batch = headerAt(position);
        int resumeFrom = batch == null || !fits(batch) ? position + 1 : damageReach(batch, neededFrom);
        if (batch != null && resumeFrom == position) {
            resumeAt(batch.to(), batch.endOffset());
            previous = batch;
            return new SegmentStretch(batch.from(), batch.to(), batch.baseOffset(), batch.endOffset(), true);
        }
        if (lacksPredecessor) {
            resumeAt(0, view.baseOffset());
            return next(neededFrom);
        }
        SegmentStretch damaged = damageUpToIntact(batch, resumeFrom);
        resumeAt(damaged.to(), damaged.endOffset());
        return damaged;
    }

    /** Passes over whatever ends at or below the offset. */
    public @Nullable SegmentStretch nextReaching(long offset) throws IOException {
        SegmentStretch found = next(offset);
        while (found != null && (found.endOffset() <= offset || !found.hasOffsets())) {
            found = next(offset);
        }
        return found;
    }

    /** Where the next stretch starts. */
    public int position() {
        return position;
    }

    /** Where the last stretch ended. */
    public long nextOffset() {
        return nextOffset;
    }

    /** What the next batch claims to be, unchecked; null if there is none, or no header. */
    public @Nullable SegmentStretch peek() throws IOException {
        Header next = headerAt(position);
        return next == null
                ? null
                : new SegmentStretch(next.from(), next.to(), next.baseOffset(), next.endOffset(), false);
    }

    /** Goes on at a batch that starts at or after the offset. */
    public void resumeAt(int nextPosition, long offset) {
        position = nextPosition;
        nextOffset = offset;
        previous = null;
        lacksPredecessor = false;
    }

    /** Valid until the next call of any method that reads. */
    public RecordBatch header(SegmentStretch intact) throws IOException {
        return RecordBatch.first(bytes(intact.from(), Math.min(RecordBatch.HEADER_BYTES, intact.bytes())));
    }

    /** With its records. Valid as long as {@link #header}. */
    public RecordBatch whole(SegmentStretch intact) throws IOException {
        return RecordBatch.first(bytes(intact.from(), intact.bytes()));
    }

    /** All that the producers' state needs of the batch. Valid as long as {@link #header}. */
    public RecordBatch headerOrMarker(SegmentStretch intact) throws IOException {
        RecordBatch header = header(intact);
        return header.isControl() ? whole(intact) : header;
    }

    /** Whatever the file holds there. Valid as long as {@link #header}. */
    public ByteBuf bytes(int from, int length) throws IOException {
        return batches.bytes(from, length);
    }

    @Override
    public void close() {
        batches.close();
    }

    /** The first position at which a batch may be intact, which is this one's if it is. */
    private int damageReach(Header batch, long neededFrom) throws IOException {
        if (batch.endOffset() <= neededFrom && isFollowedClosely(batch, headerAt(batch.to()))) {
            return batch.from();
        }
        if (!hasValidChecksum(batch)) {
            return batch.from() + 1;
        }
        Header next = headerAt(batch.to());
        // A batch that starts where the one before ends has not moved. After a gap, either of the two may have.
        if (next != null
                && next.baseOffset() < batch.endOffset()
                && batch.baseOffset() > nextOffset
                && hasValidChecksum(next)) {
            return isVouchedFor(next, batch) ? batch.to() : next.to();
        }
        return hasWrongEpoch(batch, previous, next) ? batch.to() : batch.from();
    }

    /** Had it moved down into the batch before, it would have left a gap behind it. */
    private boolean isVouchedFor(Header batch, Header overlapping) throws IOException {
        Header next = headerAt(batch.to());
        long room = batch.baseOffset() - nextOffset;
        return isFollowedClosely(batch, next)
                && (next != null || room == overlapping.endOffset() - overlapping.baseOffset());
    }

    private SegmentStretch damageUpToIntact(@Nullable Header damaged, int from) throws IOException {
        for (int at = from; at <= view.size() - RecordBatch.MIN_BYTES; at++) {
            Header found = headerAt(at);
            if (found != null && fits(found) && hasValidChecksum(found) && isInPlace(found, damaged)) {
                return new SegmentStretch(position, at, nextOffset, Math.max(nextOffset, firstOffsetOf(found)), false);
            }
        }
        return new SegmentStretch(position, view.size(), nextOffset, view.endOffset(), false);
    }

    /** A record's value may itself hold a batch, and the damage may have reached the offset of the batch after it. */
    private boolean isInPlace(Header found, @Nullable Header damaged) throws IOException {
        Header next = headerAt(found.to());
        boolean leadsOn = next == null ? found.to() == view.size() : next.baseOffset() >= found.endOffset();
        boolean mayHaveGaps = view.compacted() || found.isOld();
        return !hasWrongEpoch(found, null, next)
                && (isFollowedClosely(found, next)
                        || (mayHaveGaps && leadsOn)
                        || (damaged != null && damaged.to() == found.from() && isFollowedClosely(damaged, found)));
    }

    private boolean fits(Header batch) {
        return batch.baseOffset() >= nextOffset
                && batch.endOffset() > batch.baseOffset()
                && (view.endOffset() == SegmentView.UNKNOWN_END
                        ? view.segment().reaches(batch.endOffset() - 1)
                        : batch.endOffset() <= view.endOffset());
    }

    private boolean isFollowedClosely(Header batch, @Nullable Header next) {
        return next != null
                ? next.baseOffset() == batch.endOffset()
                : batch.to() == view.size()
                        && (view.endOffset() == SegmentView.UNKNOWN_END || view.endOffset() == batch.endOffset());
    }

    /** Where a neighbour differs too, it is the history that is wrong. It forgets higher epochs when a lower one follows. */
    private boolean hasWrongEpoch(Header batch, @Nullable Header before, @Nullable Header after) {
        return differsFromHistory(batch) && !differsFromHistory(before) && !differsFromHistory(after);
    }

    private boolean differsFromHistory(@Nullable Header batch) {
        if (batch == null) {
            return false;
        }
        int expected = view.epochs().applyAsInt(batch.endOffset() - 1);
        return expected >= 0 && batch.epoch() != -1 && batch.epoch() != expected;
    }

    /** A compressed message of an old format shows only its last offset. */
    private long firstOffsetOf(Header batch) throws IOException {
        return batch.isOld()
                ? UpConverter.ofStored(RecordBatch.first(bytes(batch.from(), batch.to() - batch.from())), -1)
                        .baseOffset()
                : batch.baseOffset();
    }

    private boolean hasValidChecksum(Header batch) throws IOException {
        batches.seek(batch.from());
        return batches.tryNext() && batches.hasValidChecksum();
    }

    private @Nullable Header headerAt(int at) throws IOException {
        batches.seek(at);
        if (!batches.tryNext()) {
            return null;
        }
        RecordBatch batch = batches.header();
        return new Header(
                at,
                at + batch.sizeInBytes(),
                batch.baseOffset(),
                batch.lastOffset() + 1,
                batch.leaderEpoch(),
                batch.isOld());
    }
}
