package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.producer.ProducerSnapshot;
import io.rookery.log.segment.DiskTask;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes a log durable, outside the append lock. A flush syncs only what recovery cannot rebuild: the batches, the names
 * and the topic id. Advancing the recovery point also syncs the indexes, the epochs and the producers.
 */
public final class LogFlusher {
    private static final long IDLE_MILLIS = 30_000;

    private final LogContext context;
    private final LogState state;
    private final MetadataFiles metadata;
    private final Object maintenanceLock;
    private final ZeroFill zeroFill;

    // These change under the maintenance lock.
    private volatile long recoveryPoint;
    private volatile long flushedOffset;

    /** The producers at the offset that is to be the next recovery point. */
    @GuardedBy("state")
    private @Nullable ProducerSnapshot marked;

    @GuardedBy("state")
    private boolean namesUnsynced;

    @GuardedBy("maintenanceLock")
    private boolean retryPlanned;

    /** How much of a log is on the disk when it is opened. */
    public record Durability(long recoveryPoint, long flushedOffset, boolean namesSynced) {
        static final Durability NONE = new Durability(0, 0, false);
    }

    LogFlusher(LogContext context, LogState state, MetadataFiles metadata, Durability durability) {
        this.context = context;
        this.state = state;
        this.metadata = metadata;
        maintenanceLock = context.maintenanceLock();
        zeroFill = new ZeroFill(context, state);
        recoveryPoint = durability.recoveryPoint();
        flushedOffset = durability.flushedOffset();
        namesUnsynced = !durability.namesSynced();
    }

    /** Below it, the batches and everything derived from them are durable. */
    public long recoveryPoint() {
        return recoveryPoint;
    }

    /** Below it, the batches are durable. */
    long flushedOffset() {
        return flushedOffset;
    }

    /** Plans the background work that an append calls for. */
    void onAppend(Segment active, PlannedTasks planned) {
        long flushMillis = context.config().flush().millis();
        if (flushMillis != Long.MAX_VALUE && planned.planFlush()) {
            context.scheduler().after(flushMillis, this::flushSoon);
        }
        if (planned.planIndexWrite(active)) {
            inBackground(this::writeIndexes);
        }
        if (planned.planIdleCheck()) {
            watchForIdle();
        }
    }

    /** Lets the next append plan a flush by the new {@code flush.ms}. */
    void onConfigChange() {
        synchronized (state) {
            state.plannedTasks().clearFlush();
        }
    }

    void flushSoon() {
        inBackground(this::flush);
    }

    /** Plans to make the present end offset the recovery point. */
    void advanceRecoveryPointSoon() {
        markEnd();
        inBackground(this::advanceRecoveryPoint);
    }

    void flush() throws IOException {
        synchronized (maintenanceLock) {
            zeroFill.beforeFlush();
            boolean syncNames = metadata.isTopicIdUnsynced();
            long endOffset;
            synchronized (state) {
                endOffset = state.endOffset();
                syncNames |= namesUnsynced;
                namesUnsynced = false;
                state.plannedTasks().clearFlush();
            }
            try {
                for (Segment segment : state.segments().from(flushedOffset)) {
                    segment.syncBatches();
                }
                if (syncNames) {
                    syncNames();
                }
            } catch (IOException failure) {
                synchronized (state) {
                    namesUnsynced |= syncNames;
                }
                throw failure;
            }
            flushedOffset = endOffset;
        }
    }

    /** Moves the recovery point to the offset that was last marked, if any. */
    public void advanceRecoveryPoint() throws IOException {
        synchronized (maintenanceLock) {
            ProducerSnapshot snapshot;
            LogSegments segments;
            synchronized (state) {
                snapshot = marked;
                marked = null;
                segments = state.segments();
            }
            if (snapshot == null) {
                return;
            }
            try {
                syncUpTo(snapshot, segments);
            } catch (IOException failure) {
                synchronized (state) {
                    marked = marked == null ? snapshot : marked;
                }
                throw failure;
            }
        }
    }

    /** As {@link #finish}, for a log that this run is done with. */
    void close() throws IOException {
        if (state.endOffset() == 0 && state.segments().count() == 1) {
            // It has nothing to lose, unless a truncation is undone. The next run syncs its names with its first
            // records.
            state.segments().active().trim();
            state.segments().active().syncBatches();
        } else {
            finish();
        }
    }

    /** Syncs all of a log that has been closed to appends. */
    void finish() throws IOException {
        boolean topicIdUnsynced = metadata.isTopicIdUnsynced();
        synchronized (state) {
            if (recoveryPoint < state.endOffset()
                    || namesUnsynced
                    || topicIdUnsynced
                    || !state.segments().active().isSynced()) {
                markEnd();
            }
        }
        advanceRecoveryPoint();
    }

    // The callers of the next four hold the maintenance lock and the append lock.

    /** Makes the end of an empty log its recovery point. A shortage leaves that to the background. */
    void onRestart() throws IOException {
        try {
            markEnd();
            advanceRecoveryPoint();
        } catch (IOException failure) {
            if (DiskShortage.behind(failure).isEmpty()) {
                throw failure;
            }
            planRetry();
        }
    }

    void onTruncation() throws IOException {
        synchronized (state) {
            marked = null;
        }
        flushSoon();
        if (recoveryPoint < state.segments().active().baseOffset()) {
            advanceRecoveryPointSoon();
        }
        long endOffset = state.endOffset();
        // Rookery's recovery drops the epochs above the recovery point, but Kafka's would believe them.
        boolean staleEpochs = metadata.hasEpochsFrom(endOffset);
        if (staleEpochs) {
            metadata.shortenEpochs(state.epochs(), recoveryPoint);
        }
        if (metadata.deleteSnapshots(offset -> offset > endOffset) || staleEpochs) {
            context.disk().syncDirectory(context.path());
        }
    }

    /** Vouches for nothing beyond the offset. */
    void lowerTo(long offset) {
        flushedOffset = Math.min(flushedOffset, offset);
        recoveryPoint = Math.min(recoveryPoint, offset);
    }

    /** Goes on from where the flusher of the log's new files has finished. */
    void takeOver(LogFlusher finished) {
        recoveryPoint = finished.recoveryPoint;
        flushedOffset = finished.flushedOffset;
        synchronized (state) {
            marked = null;
            namesUnsynced = false;
        }
    }

    @GuardedBy("maintenanceLock")
    private void syncUpTo(ProducerSnapshot snapshot, LogSegments segments) throws IOException {
        long offset = snapshot.offset();
        long syncedBytes = 0;
        for (Segment segment : segments.from(recoveryPoint)) {
            if (segment != segments.active() || context.isClosed()) {
                segment.trim();
            }
            if (segment.baseOffset() < offset || context.isClosed()) {
                segment.sync();
                syncedBytes += segment.size();
            }
        }
        // No batch could make up for the one at the first segment, so a second write must not tear it.
        boolean isIrreplaceable = offset == segments.get(0).baseOffset() && metadata.hasSnapshot(offset);
        if (!isIrreplaceable && (offset > recoveryPoint || offset > Math.max(0, metadata.latestSnapshot()))) {
            metadata.writeSnapshot(snapshot);
        }
        metadata.storeEpochs(state.epochs(), offset);
        syncNames();
        recoveryPoint = offset;
        flushedOffset = Math.max(flushedOffset, offset);
        context.directory().checkpoints().onRecoveryPointAdvanced(syncedBytes);
        metadata.deleteSpareSnapshots(state.segments());
    }

    private void markEnd() {
        synchronized (state) {
            state.segments().active().indexMaxTimestamp();
            marked = ProducerSnapshot.of(state.producers(), state.endOffset());
            namesUnsynced = true;
        }
    }

    @GuardedBy("maintenanceLock")
    private void syncNames() throws IOException {
        metadata.syncTopicId();
        context.disk().syncDirectory(context.path());
        context.directory().syncNames();
    }

    private void writeIndexes() throws IOException {
        state.segments().active().writeIndexes();
        synchronized (state) {
            state.plannedTasks().clearIndexWrite();
        }
    }

    private void watchForIdle() {
        long endOffset = state.endOffset();
        context.scheduler().after(IDLE_MILLIS, () -> inBackground(() -> releaseMemoryIfStillAt(endOffset)));
    }

    private void releaseMemoryIfStillAt(long endOffset) throws IOException {
        synchronized (state) {
            if (state.endOffset() != endOffset) {
                watchForIdle();
                return;
            }
            state.plannedTasks().clearIdleCheck();
            state.forgetRecentBatches();
        }
        zeroFill.onIdle();
        writeIndexes();
    }

    private void inBackground(DiskTask task) {
        context.directory()
                .background()
                .execute(() -> context.maintainIfUsable(() -> {
                    if (!context.directory().tryIfOpen(task)) {
                        planRetry();
                    }
                }));
    }

    /** One retry stands for all the tasks that a shortage stops, so that they cannot pile up. */
    private void planRetry() {
        synchronized (maintenanceLock) {
            if (!retryPlanned) {
                retryPlanned = true;
                context.scheduler().after(LogDirectory.RETRY_MILLIS, () -> inBackground(this::catchUp));
            }
        }
    }

    private void catchUp() throws IOException {
        synchronized (maintenanceLock) {
            retryPlanned = false;
            flush();
            advanceRecoveryPoint();
            writeIndexes();
        }
    }
}
