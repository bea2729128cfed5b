package io.rookery.log.local;

import io.rookery.log.DamagedRange;
import io.rookery.log.LogPrefix;
import io.rookery.log.checkpoint.DamageFile;
import io.rookery.log.producer.ProducerSnapshot;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.io.IOException;

/** Works out a log's producers as of an earlier offset. The caller holds the maintenance lock. */
public record PrefixReplay(LocalLog log) {
    /** The offset must lie between batches. Damage on the way is passed over, and noted in the log. */
    public ProducerSnapshot producersAt(long offset) throws IOException {
        SnapshotFiles.Restored restored = log.metadataFiles().restoreSnapshot(offset);
        for (Segment segment : log.segments().from(restored.offset())) {
            if (Math.max(segment.baseOffset(), restored.offset()) >= offset) {
                break;
            }
            replay(segment, restored, offset);
        }
        restored.producers().settle(offset);
        return ProducerSnapshot.of(restored.producers(), offset);
    }

    LogPrefix prefixAt(long offset) throws IOException {
        if (offset < log.localStartOffset() || offset > log.endOffset()) {
            throw new ApiException(
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "%s has no offset %d on this broker.".formatted(log.partition(), offset));
        }
        ProducerSnapshot producers = producersAt(offset);
        for (DamagedRange range : log.damage().ranges()) {
            // A replay that lacked later batches may also have missed the abort of an earlier one.
            if (range.from() < offset || log.damage().unreplayedFrom() != DamageFile.NONE) {
                throw log.damage().refusal(range);
            }
        }
        return new LogPrefix(offset, log.state().epochs().below(offset).starts(), producers.content());
    }

    private void replay(Segment segment, SnapshotFiles.Restored restored, long endOffset) throws IOException {
        SegmentView view;
        synchronized (log.state()) {
            view = log.state().viewOf(segment);
        }
        try (CheckedScanner batches = view.scanFrom(restored.offset(), BatchScanner.CONTENT)) {
            SegmentStretch next;
            while ((next = batches.nextReaching(restored.offset())) != null && next.baseOffset() < endOffset) {
                if (next.intact()) {
                    restored.producers().track(batches.headerOrMarker(next));
                    restored.producers().settle(endOffset);
                } else {
                    synchronized (log.state()) {
                        log.damage().note(segment, next);
                    }
                }
            }
        }
    }
}
