package io.rookery.log.local;

import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.log.segment.SegmentView;
import java.io.IOException;
import java.util.List;

/** A log at one moment, for a search that holds no lock. */
record LogView(
        LogSegments segments,
        int activeSize,
        long activeMaxTimestamp,
        long startOffset,
        long endOffset,
        LeaderEpochs epochs,
        boolean compacted,
        int generation) {
    SegmentView of(Segment segment) {
        return new SegmentView(
                segment,
                search(segment).size(),
                segments.endOf(segment, endOffset),
                epochs::at,
                compacted,
                segment.cuts());
    }

    SegmentSearch search(Segment segment) {
        return new SegmentSearch(segment, segment == segments.active() ? activeSize : segment.size());
    }

    long maxTimestamp(Segment segment) throws IOException {
        return segment == segments.active() ? activeMaxTimestamp : segment.maxTimestamp();
    }

    /** Those that are not wholly below the start offset. */
    List<Segment> visibleSegments() {
        return segments.from(startOffset);
    }
}
