package io.rookery.tiering.layout;

/**
 * The offsets that a partition has in the bucket.
 *
 * @param startOffset below it, retention or a client has said to delete the records
 * @param lastEpoch the leader epoch of the record before the end, by which a replica tells whether these are its
 *     records. For an empty range, no record below the end has a later one
 * @param restoredEnd the records below it come from another partition, whose leader epochs and producer ids mean nothing
 *     here. They are served as of epoch 0
 * @param gapEnd if it is above the start, some records below it were lost before they could be uploaded
 */
public record RemoteRange(long startOffset, long endOffset, int lastEpoch, long restoredEnd, long gapEnd) {
    public static RemoteRange emptyAt(long offset, int leaderEpoch) {
        return new RemoteRange(offset, offset, leaderEpoch, 0, 0);
    }

    public boolean isEmpty() {
        return startOffset >= endOffset;
    }

    public RemoteRange raisedTo(long offset, int leaderEpoch) {
        return offset < endOffset
                ? new RemoteRange(offset, endOffset, lastEpoch, restoredEnd, gapEnd)
                : emptyAt(offset, leaderEpoch);
    }

    public RemoteRange plus(ManifestNode segment, int epochAtEnd) {
        long gap = segment.baseOffset() > endOffset ? segment.baseOffset() : gapEnd;
        return new RemoteRange(startOffset, segment.endOffset(), epochAtEnd, restoredEnd, gap);
    }

    public RemoteRange cutAt(long offset, int epochAtEnd) {
        return new RemoteRange(
                startOffset, offset, epochAtEnd, Math.min(restoredEnd, offset), Math.min(gapEnd, offset));
    }

    public RemoteRange asRestored() {
        return new RemoteRange(startOffset, endOffset, 0, endOffset, gapEnd);
    }
}
