package io.rookery.log.segment;

/**
 * Bytes of a segment, and the offsets that they stand for: one intact batch, or all that lies between two. The ends are
 * exclusive.
 */
public record SegmentStretch(int from, int to, long baseOffset, long endOffset, boolean intact) {
    public int bytes() {
        return to - from;
    }

    /** False for bytes between batches whose offsets leave no room for any. */
    public boolean hasOffsets() {
        return baseOffset < endOffset;
    }
}
