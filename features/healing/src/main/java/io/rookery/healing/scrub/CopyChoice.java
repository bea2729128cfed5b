package io.rookery.healing.scrub;

import io.rookery.log.repair.CompactionTraces;
import io.rookery.log.segment.SegmentStretch;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * How another replica's copy may take the place of a damaged range. Replicas compact on their own, so the two may
 * differ, and neither a deleted key nor an aborted record may come back. The best choice comes first.
 */
enum CopyChoice {
    /** It holds the very batches that were lost. */
    AS_STORED,
    /** Its source must first remove what this log's compaction would have, as the tombstones for that may be gone here. */
    CLEANED,
    /** It may also lack tombstones or markers that this log's earlier records still need, so those are replaced too. */
    WITH_EARLIER_RECORDS,
    UNUSABLE;

    /**
     * Whether a cleaned copy may be taken although its source could not read all the later records, among which a
     * tombstone may be. If the source has removed no record that this log had kept, the size shows that it has missed none.
     */
    static boolean isWhatWasLost(SegmentStretch lost, CopySurvey cleaned, CompactionTraces own) {
        return cleaned.missing().isEmpty()
                && lost.bytes() > 0
                && cleaned.bytes() == lost.bytes()
                && Math.max(own.touchedBelow(), cleaned.cleanedOffset()) <= own.cleanedOffset();
    }

    /** The traces are empty unless the log is compacted. Finding them is slow, so they are asked for only if needed. */
    static CopyChoice of(SegmentStretch lost, CopySurvey copy, Supplier<Optional<CompactionTraces>> traces) {
        if (!copy.missing().isEmpty()) {
            return UNUSABLE;
        }
        // Compaction only removes, and two logs remove the same records in the same order.
        boolean sameSize = copy.bytes() == lost.bytes();
        // Of a segment's lost end, the size is not known.
        if (sameSize && lost.bytes() > 0) {
            return AS_STORED;
        }
        Optional<CompactionTraces> own = traces.get();
        if (own.isEmpty()) {
            return copy.hasGaps() && !sameSize ? UNUSABLE : AS_STORED;
        }
        // One source could give a value, and the next lack its tombstone.
        if (copy.sources().size() > 1) {
            return UNUSABLE;
        }
        // Gaps beyond what the source has cleaned itself were copied from its leader, and may have held anything.
        boolean mayLackTombstones = (copy.hasGaps() || copy.thinned())
                && (lost.baseOffset() < copy.tombstonesGoneBelow() || lost.endOffset() > copy.cleanedOffset());
        boolean needsThem = own.get().cleanedOffset() < lost.endOffset()
                || !copy.markers().containsAll(own.get().openTransactions());
        return mayLackTombstones && needsThem ? WITH_EARLIER_RECORDS : CLEANED;
    }
}
