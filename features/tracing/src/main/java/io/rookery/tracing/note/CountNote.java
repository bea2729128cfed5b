package io.rookery.tracing.note;

import java.util.List;

/**
 * What a stable stretch of a log holds. It follows from the replicated log alone, so any leader may note it again.
 *
 * @param millis when its records were stored
 * @param previousMillis the same for the stretch before it, or -1 if that was not counted
 * @param leaderEpoch of its last offset
 * @param plainOffset from there to its end, every offset was stored with a record outside any transaction
 * @param empty the offsets of markers, and of records that were compacted away before they were counted
 */
public record CountNote(
        int partition,
        OffsetSpan span,
        long millis,
        long previousMillis,
        int leaderEpoch,
        long plainOffset,
        List<OffsetSpan> aborted,
        List<OffsetSpan> empty,
        Expiries expiries)
        implements TraceNote {
    /** How many of the records expire, and between which times. */
    public record Expiries(long records, long firstMillis, long lastMillis) {
        public static final Expiries NONE = new Expiries(0, 0, 0);
    }

    @Override
    public int weight() {
        return 1 + aborted.size() + empty.size();
    }
}
