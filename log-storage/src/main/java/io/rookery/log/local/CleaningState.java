package io.rookery.log.local;

import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Where retention and compaction stand with one log. Any thread may read it; the offsets change under the maintenance lock. */
public final class CleaningState {
    private volatile long cleanedOffset;
    private volatile long tombstonesDueMillis;
    private volatile long tombstonesGoneBelow;
    private volatile boolean claimed;
    private volatile boolean inPass;
    private volatile boolean uncleanable;
    // Unlike the other offsets, these change under the append lock.
    private volatile Map<String, Long> releases = Map.of();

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

    Map<String, Long> releases() {
        return releases;
    }

    long heldOffset(Set<String> holders) {
        Map<String, Long> released = releases;
        long held = Long.MAX_VALUE;
        for (String holder : holders) {
            held = Math.min(held, released.getOrDefault(holder, 0L));
        }
        return held;
    }

    boolean release(String holder, long offset) {
        if (Long.valueOf(offset).equals(releases.get(holder))) {
            return false;
        }
        changeReleases(changed -> changed.put(holder, offset));
        return true;
    }

    /** A holder that comes back under the same name holds everything again. */
    void keepReleasesOf(Set<String> holders) {
        changeReleases(changed -> changed.keySet().retainAll(holders));
    }

    private void changeReleases(Consumer<Map<String, Long>> change) {
        Map<String, Long> changed = new TreeMap<>(releases);
        change.accept(changed);
        releases = changed.isEmpty() ? Map.of() : Collections.unmodifiableMap(changed);
    }

    void claim() {
        claimed = true;
    }

    void lowerTo(long offset) {
        cleanedOffset = Math.min(cleanedOffset, offset);
        // Other records will take the offsets, and no holder has seen those.
        changeReleases(changed -> changed.replaceAll((holder, released) -> Math.min(released, offset)));
    }

    /** For a future log that has copied every batch. */
    void alignWith(CleaningState original) {
        cleanedOffset = original.cleanedOffset;
    }
}
