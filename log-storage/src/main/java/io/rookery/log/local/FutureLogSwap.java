package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.producer.ProducerSnapshot;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.TopicPartition;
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
public final class FutureLogSwap {
    private final LocalLog current;
    private final LocalLog future;
    private final LogContext context;
    private final LogState state;

    public FutureLogSwap(LocalLog current, LocalLog future) {
        this.current = current;
        this.future = future;
        context = current.context();
        state = current.state();
    }

    /** Holds appends back while the rest is copied and the files change places. Returns what the copying returns. */
    public long run(LongSupplier copyRest) {
        var copied = new AtomicLong();
        context.maintain(() -> {
            synchronized (context.rollLock()) {
                holdAppends(true);
                try {
                    copied.set(copyRest.getAsLong());
                    future.directory().requireFree(current.partition());
                    future.context().maintain(this::seal);
                    exchange();
                } finally {
                    holdAppends(false);
                }
            }
        });
        return copied.get();
    }

    private void holdAppends(boolean held) {
        synchronized (state) {
            state.holdAppends(held);
            // Reads of the tail would not know to try again if its file had just been renamed.
            state.forgetRecentBatches();
        }
    }

    /** Leaves the copy as a clean stop would have left the log. */
    private void seal() throws IOException {
        ProducerSnapshot producers;
        synchronized (state) {
            producers = ProducerSnapshot.of(state.producers(), state.endOffset());
            future.cleaningState().alignWith(current.cleaningState());
            future.state().alignWith(state);
        }
        if (!future.topicId().equals(current.topicId())) {
            future.metadataFiles().storeTopicId(current.topicId());
        }
        future.context().markClosed();
        future.flusher().finish();
        // The copy has not met the producers whose batches are gone.
        future.metadataFiles().writeSnapshot(producers);
        future.directory()
                .checkpoints()
                .writeChanged(List.of(OffsetCheckpoint.RECOVERY_POINT, OffsetCheckpoint.START_OFFSET));
    }

    @GuardedBy("context.rollLock()")
    private void exchange() throws IOException {
        TopicPartition partition = current.partition();
        DirectoryLogs oldHome = context.home();
        DirectoryLogs newHome = future.context().home();
        LogDirectory source = oldHome.directory();
        LogDirectory target = newHome.directory();
        Path discarded = source.deleter().mark(partition, context.path());
        source.syncNames();

        // There is no way back: a failure from here on is the target's, and takes the log offline.
        context.moveTo(newHome);
        newHome.add(current);
        oldHome.forget(partition);
        Path path = target.pathOf(partition);
        context.disk().rename(future.context().path(), path);
        target.onNamesChanged();
        target.syncNames();

        LogSegments old = state.segments();
        adoptFiles(path);
        old.all().forEach(Segment::retire);
        source.deleter().removeLater(discarded, context.config().fileDeleteDelayMillis());
        List.of(OffsetCheckpoint.values()).forEach(target.checkpoints()::touch);
    }

    @GuardedBy("context.rollLock()")
    private void adoptFiles(Path path) {
        future.segments().all().forEach(segment -> segment.relocate(path));
        context.onRenamed(path);
        current.metadataFiles().adopt(future.metadataFiles());
        current.moveState().onMoved();
        synchronized (state) {
            state.adoptSegmentsOf(future.state());
            current.flusher().takeOver(future.flusher());
        }
    }
}
