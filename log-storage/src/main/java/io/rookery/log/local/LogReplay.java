package io.rookery.log.local;

import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.function.Consumer;

/** Reads a log's batches again, to rebuild what is derived from them. Nothing may change the log meanwhile. */
public record LogReplay(LogSegments segments, long endOffset) {
    /** Shows the headers and markers from an offset on. */
    public void visit(long from, Consumer<RecordBatch> visitor) throws IOException {
        if (from >= endOffset) {
            return;
        }
        for (Segment segment : segments.from(from)) {
            int position = new SegmentSearch(segment, segment.size()).positionOf(from);
            try (BatchScanner batches = segment.scan(position, segment.size(), BatchScanner.HEADERS)) {
                while (batches.tryNext()) {
                    visitor.accept(batches.headerOrMarker());
                }
            }
        }
    }

    /** The producers at the end offset, by way of a snapshot. The aborts on the way that an index lacks are added to it. */
    public ProducerStateManager producers(SnapshotFiles.Restored snapshot, long highWatermark) throws IOException {
        visit(snapshot.offset(), batch -> {
            AbortedTransaction abort = snapshot.producers().track(batch);
            snapshot.producers().settle(highWatermark);
            if (abort != null) {
                segments.get(segments.indexOf(abort.markerOffset())).aborts().add(abort);
            }
        });
        return snapshot.producers();
    }
}
