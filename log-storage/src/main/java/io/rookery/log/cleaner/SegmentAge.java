package io.rookery.log.cleaner;

import io.rookery.log.LogConfig;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import java.io.IOException;

/**
 * How old a segment's records are, for retention and compaction. Their timestamps count, except for those that lie far
 * in the future: there, the time of the broker's last write to the segment stands in.
 */
final class SegmentAge {
    /** Clocks that differ by less than this only delay a deletion by as much. */
    private static final long CLOCK_SKEW_MILLIS = 3_600_000;

    private final Segment segment;
    private final SegmentSearch search;
    private final long nowMillis;
    private final long latestCredibleMillis;

    SegmentAge(Segment segment, LogConfig config, long nowMillis) {
        this.segment = segment;
        this.nowMillis = nowMillis;
        search = new SegmentSearch(segment, segment.size());
        long aheadMillis = Math.max(CLOCK_SKEW_MILLIS, config.expectedAheadMillis());
        latestCredibleMillis = nowMillis + Math.min(aheadMillis, Long.MAX_VALUE - nowMillis);
    }

    boolean dependsOnFileTime() throws IOException {
        return segment.maxTimestamp() > latestCredibleMillis;
    }

    boolean allOlderThan(long millis) throws IOException {
        if (!dependsOnFileTime()) {
            return nowMillis - search.latestMillis() > millis;
        }
        // A copy or a restore can give a file any time, so the other records' timestamps must agree.
        return nowMillis - search.modifiedMillis() > millis
                && nowMillis - search.largestTimestampUpTo(latestCredibleMillis) > millis;
    }

    boolean firstOlderThan(long millis) throws IOException {
        long first = search.firstTimestamp();
        boolean credible = first >= 0 && first <= latestCredibleMillis;
        return credible ? nowMillis - first > millis : allOlderThan(millis);
    }
}
