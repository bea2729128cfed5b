package io.rookery.log.local;

/** Where retention and compaction stand with one log. Any thread may read it; the offsets change under the maintenance lock. */
public final class CleaningState {
    private volatile long cleanedOffset;
    private volatile long tombstonesDueMillis;
    private volatile long tombstonesGoneBelow;
    private volatile boolean claimed;
    private volatile boolean inPass;
    private volatile boolean uncleanable;

    public CleaningState(long cleanedOffset, long tombstonesDueMillis) {
        this.cleanedOffset = cleanedOffset;
        // What earlier runs have dropped is not stored.
        tombstonesGoneBelow = cleanedOffset;
        this.tombstonesDueMillis = tombstonesDueMillis;
    }

    public static CleaningState neverCompacted() {
        return new CleaningState(0, Long.MAX_VALUE);
    }

    /** Below it, compaction has left each key once. */
    public long cleanedOffset() {
        return cleanedOffset;
    }

    /** From here up to the cleaned offset, the log lacks no tombstone or marker that it or its leader once had. */
    public long tombstonesGoneBelow() {
        return tombstonesGoneBelow;
    }

    /** Only the rewrite in hand calls this, before it replaces a segment with one that may lack them. */
    public void noteTombstonesGone(long belowOffset) {
        tombstonesGoneBelow = Math.max(tombstonesGoneBelow, belowOffset);
    }

    /** When compaction can next drop a tombstone. */
    public long tombstonesDueMillis() {
        return tombstonesDueMillis;
    }

    /** Whether a replica has taken the log on. Until then its settings may be those of another topic of its name. */
    public boolean isClaimed() {
        return claimed;
    }

    /** Whether compaction or a repair is rewriting segments. Only one of them may at a time. */
    public boolean isInPass() {
        return inPass;
    }

    public boolean isUncleanable() {
        return uncleanable;
    }

    public void beginPass() {
        inPass = true;
    }

    public void onCompacted(long endOffset, long nextTombstoneMillis) {
        cleanedOffset = Math.max(cleanedOffset, endOffset);
        tombstonesDueMillis = nextTombstoneMillis;
    }

    public void endPass() {
        inPass = false;
    }

    public void markUncleanable() {
        uncleanable = true;
    }

    void claim() {
        claimed = true;
    }

    void lowerTo(long offset) {
        cleanedOffset = Math.min(cleanedOffset, offset);
    }

    /** For a future log that has copied every batch. */
    void alignWith(CleaningState original) {
        cleanedOffset = original.cleanedOffset;
    }
}
