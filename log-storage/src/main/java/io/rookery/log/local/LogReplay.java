package io.rookery.log.local;

import static java.util.Objects.requireNonNull;

import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.CheckedScanner;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.segment.SegmentView;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log's batches again, to rebuild what is derived from them. Nothing may change the log meanwhile. Damage is
 * passed over, and shown to the listener.
 */
public record LogReplay(LogSegments segments, long endOffset, BiConsumer<Segment, SegmentStretch> onDamage) {
    /** Sees each header that the producers are rebuilt from, with the transaction that it aborts. */
    interface Listener {
        Listener NONE = (header, abort) -> {};

        void onBatch(RecordBatch header, @Nullable AbortedTransaction abort);
    }

    /** The leader epochs from an offset on, from the headers alone. */
    public LeaderEpochs epochs(long from) throws IOException {
        var epochs = new AtomicReference<>(LeaderEpochs.NONE);
        visit(
                from,
                false,
                batch -> epochs.updateAndGet(before -> before.with(batch.leaderEpoch(), batch.baseOffset())));
        return requireNonNull(epochs.get());
    }

    /** The producers at the end offset, by way of a snapshot. The aborts on the way that an index lacks are added to it. */
    public ProducerStateManager producers(SnapshotFiles.Restored snapshot, long highWatermark) throws IOException {
        return producers(snapshot, highWatermark, Listener.NONE);
    }

    ProducerStateManager producers(SnapshotFiles.Restored snapshot, long highWatermark, Listener listener)
            throws IOException {
        visit(snapshot.offset(), true, batch -> {
            AbortedTransaction abort = snapshot.producers().track(batch);
            snapshot.producers().settle(highWatermark);
            listener.onBatch(batch, abort);
            if (abort != null) {
                segments.get(segments.indexOf(abort.markerOffset())).aborts().add(abort);
            }
        });
        return snapshot.producers();
    }

    /** Shows the headers from an offset on. Checked ones have the records of markers too. */
    private void visit(long from, boolean checked, Consumer<RecordBatch> visitor) throws IOException {
        if (from >= endOffset) {
            return;
        }
        for (Segment segment : segments.from(from)) {
            var view = SegmentView.of(segment, segment.size(), segments.endOf(segment, endOffset));
            try (CheckedScanner batches = view.scanFrom(from, checked ? BatchScanner.CONTENT : BatchScanner.HEADERS)) {
                SegmentStretch next;
                while ((next = batches.next(checked ? from : CheckedScanner.HEADERS_ONLY)) != null) {
                    if (next.endOffset() > from && next.intact()) {
                        visitor.accept(checked ? batches.headerOrMarker(next) : batches.header(next));
                    } else if (next.endOffset() > from) {
                        onDamage.accept(segment, next);
                    }
                }
            }
        }
    }
}
