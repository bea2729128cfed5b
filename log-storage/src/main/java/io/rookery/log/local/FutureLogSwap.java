package io.rookery.log.local;

import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.producer.ProducerSnapshot;
import io.rookery.log.segment.Segment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Puts a future log's files in the place of a log's. The log stays the same object, with its offsets, epochs and
 * producers, so its users notice no more than they would of a roll.
 *
 * <p>The old directory is renamed first, once the copy is whole and durable. A start that finds only the copy promotes
 * it; in the other order it would find two logs.
 */
final class FutureLogSwap {
    private final LocalLog current;
    private final LocalLog future;
    private final LogState log;
    private final LogState copy;

    FutureLogSwap(LocalLog current, LocalLog future) {
        this.current = current;
        this.future = future;
        log = current.state;
        copy = future.state;
    }

    /** Holds appends back while the rest is copied and the files change places. Returns what the copying returns. */
    long run(LongSupplier copyRest) {
        var copied = new AtomicLong();
        log.maintain(() -> {
            synchronized (log.rollLock) {
                holdAppends(true);
                try {
                    copied.set(copyRest.getAsLong());
                    copy.directory.requireFree(log.partition);
                    copy.maintain(this::seal);
                    exchange();
                } finally {
                    holdAppends(false);
                }
            }
        });
        return copied.get();
    }

    private void holdAppends(boolean held) {
        synchronized (log) {
            log.rolling = held;
            // Reads of the tail would not know to try again if its file had just been renamed.
            log.recent = null;
        }
    }

    /** Leaves the copy as a clean stop would have left the log. */
    private void seal() throws IOException {
        ProducerSnapshot producers;
        synchronized (log) {
            producers = ProducerSnapshot.of(log.producers, log.endOffset);
            copy.epochs = log.epochs;
            copy.cleanedOffset = log.cleanedOffset;
            copy.setHighWatermark(log.highWatermark);
            copy.raiseStartOffset(log.startOffset);
        }
        if (!copy.topicId.equals(log.topicId)) {
            future.flusher.storeTopicId(log.topicId);
        }
        copy.closed = true;
        future.flusher.finish();
        // The copy has not met the producers whose batches are gone.
        copy.snapshots.write(producers);
        copy.directory.checkpoints().writeChanged(List.of(OffsetCheckpoint.RECOVERY_POINT, OffsetCheckpoint.START_OFFSET));
    }

    private void exchange() throws IOException {
        LogDirectory source = log.directory;
        LogDirectory target = copy.directory;
        Path discarded = source.trash().mark(log.partition, log.path);
        source.syncNames();

        // There is no way back: a failure from here on is the target's, and takes the log offline.
        log.directory = target;
        target.logs().put(log.partition, current);
        source.forget(log.partition);
        Path path = target.pathOf(log.partition);
        log.services.disk().rename(copy.path, path);
        target.onNamesChanged();
        target.syncNames();

        LogSegments old = log.segments;
        adoptFiles(path);
        old.all().forEach(Segment::retire);
        source.trash().removeLater(discarded, log.config.fileDeleteDelayMillis());
        List.of(OffsetCheckpoint.values()).forEach(target.checkpoints()::touch);
    }

    private void adoptFiles(Path path) {
        copy.segments.all().forEach(segment -> segment.relocate(path));
        synchronized (log) {
            log.path = path;
            log.snapshots = copy.snapshots.in(path);
            log.segments = copy.segments;
            log.firstTimestamp = copy.firstTimestamp;
            log.firstAppendMillis = copy.firstAppendMillis;
            log.recoveryPoint = copy.recoveryPoint;
            log.flushedOffset = copy.flushedOffset;
            log.generation++;
            log.relocations++;
            current.flusher.takeOver(future.flusher);
        }
    }
}
