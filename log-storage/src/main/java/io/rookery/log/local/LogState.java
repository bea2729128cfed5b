package io.rookery.log.local;

import io.rookery.log.LogConfig;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.BatchScanner;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that the parts of one log share. Three locks guard it, taken in this order:
 *
 * <ol>
 *   <li>{@link #upkeep}, held through slow work on files that exist: syncs, truncation, deletion.
 *   <li>{@link #rollLock}, held while a segment is created, so that a roll does not wait for the upkeep.
 *   <li>This object, held briefly by appends and recent reads. It guards the fields, unless they say otherwise.
 * </ol>
 */
final class LogState {
    /** Work on files. */
    interface Task {
        void run() throws IOException;
    }

    final Object upkeep = new Object();
    final Object rollLock = new Object();

    final TopicPartition partition;
    final StorageContext services;
    /** Whether it is the copy of a log that is moving to its directory. */
    final boolean isFuture;

    // These change when the log moves, under the first two locks.
    volatile LogDirectory directory;
    volatile Path path;
    int relocations;

    /** Guarded by {@link #upkeep}. */
    SnapshotFiles snapshots;
    /** The lowest end offset since a move last looked. Guarded by {@link #upkeep}. */
    long lowestCut = Long.MAX_VALUE;

    volatile LogConfig config;
    volatile Uuid topicId = Uuid.ZERO;
    volatile LogSegments segments;
    volatile LeaderEpochs epochs = LeaderEpochs.NONE;
    volatile long startOffset;
    volatile long endOffset;
    volatile long highWatermark;

    /** Where the oldest transaction starts that has no marker below the high watermark. */
    private volatile long firstUnstable = Long.MAX_VALUE;
    /** Below it, the batches and everything derived from them are durable. */
    volatile long recoveryPoint;
    /** Below it, the batches are durable. */
    volatile long flushedOffset;
    /** Below it, compaction has left each key once. */
    volatile long cleanedOffset;

    /** When compaction can next drop a tombstone. */
    volatile long tombstonesDueMillis = Long.MAX_VALUE;

    /** When the log was last known to have missed nothing that its leader has since compacted away. */
    volatile long lastFetchMillis;

    /** Whether a replica has taken the log on. Until then its settings may be those of another topic of its name. */
    volatile boolean claimed;

    volatile boolean cleaning;
    volatile boolean moving;
    volatile boolean uncleanable;
    volatile boolean closed;

    ProducerStateManager producers = new ProducerStateManager();
    /** Null while the log is idle. */
    @Nullable
    RecentBatches recent;
    /** Holds appends back while the next segment is created, or the log changes directories. */
    boolean rolling;
    /** Rises when batches or segments go, which voids whatever a slow read has found meanwhile. */
    int generation;
    /** The largest timestamp of the active segment's first batch. */
    long firstTimestamp;
    /** When the active segment got its first batch. */
    long firstAppendMillis;

    LogState(TopicPartition partition, LogDirectory directory, Path path, LogConfig config, List<Segment> segments) {
        this.partition = partition;
        this.directory = directory;
        this.services = directory.services();
        this.path = path;
        this.isFuture = !path.equals(directory.pathOf(partition));
        this.snapshots = new SnapshotFiles(services.disk(), path);
        this.config = config;
        this.segments = new LogSegments(segments);
    }

    boolean isUsable() {
        return !closed && directory.isOnline();
    }

    void requireUsable() {
        if (!directory.isOnline()) {
            throw directory.offline();
        }
        if (closed) {
            throw new ApiException(
                    ErrorCode.NOT_LEADER_OR_FOLLOWER, "This broker has closed its log of " + partition + ".");
        }
    }

    /** Runs a task under {@link #upkeep}. */
    void maintain(Task task) {
        synchronized (upkeep) {
            requireUsable();
            try {
                task.run();
            } catch (IOException failure) {
                throw directory.fail(failure);
            }
        }
    }

    /** As {@link #maintain}, for a task that can be run again, so that a shortage only refuses it. */
    void attempt(Task task) {
        maintain(() -> directory.attempt(task));
    }

    /** As {@link #attempt}, for work that nobody waits for. A failure is reported by the directory. */
    void maintainIfUsable(Task task) {
        synchronized (upkeep) {
            try {
                if (isUsable()) {
                    task.run();
                }
            } catch (IOException failure) {
                directory.refuse(failure);
            } catch (ApiException refusal) {
                // The directory has reported a shortage, or another thread has taken it offline meanwhile.
                if (refusal.code() != ErrorCode.KAFKA_STORAGE_ERROR && directory.isOnline()) {
                    throw refusal;
                }
            }
        }
    }

    synchronized void setHighWatermark(long offset) {
        long clamped = Math.max(startOffset, Math.min(offset, endOffset));
        if (clamped != highWatermark) {
            highWatermark = clamped;
            settleTransactions();
            directory.checkpoints().touch(OffsetCheckpoint.HIGH_WATERMARK);
        }
    }

    long lastStableOffset() {
        // In this order, every transaction that starts below the high watermark has been counted.
        long replicated = highWatermark;
        return Math.min(replicated, Math.max(startOffset, firstUnstable));
    }

    /** Follows a change of the producers or the high watermark. The caller holds this object's lock. */
    void settleTransactions() {
        long first = producers.settle(highWatermark);
        if (first != firstUnstable) {
            firstUnstable = first;
        }
    }

    synchronized void raiseStartOffset(long offset) {
        long capped = Math.min(offset, highWatermark);
        if (capped > startOffset) {
            startOffset = capped;
            epochs = epochs.from(capped);
            directory.checkpoints().touch(OffsetCheckpoint.START_OFFSET);
        }
    }

    /** Puts other segments, or none, in the place of a run that does not include the active one. */
    synchronized void replace(List<Segment> run, List<Segment> replacements) {
        List<Segment> all = new ArrayList<>(segments.all());
        int first = segments.indexOf(run.get(0).baseOffset());
        all.subList(first, first + run.size()).clear();
        all.addAll(first, replacements);
        segments = new LogSegments(all);
        generation++;
    }

    /** Learns the age of an active segment that was not started by a roll. */
    synchronized void readActiveAge() throws IOException {
        Segment active = segments.active();
        long nowMillis = services.clock().wallMillis();
        firstTimestamp = new SegmentSearch(active, active.size()).firstTimestamp();
        firstAppendMillis = firstTimestamp < 0 ? nowMillis : Math.min(firstTimestamp, nowMillis);
    }

    /** Shows the headers and markers from an offset on. Nothing may change the log meanwhile. */
    void replay(long from, Consumer<RecordBatch> visitor) throws IOException {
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

    /** Rebuilds the producers from the latest snapshot and the batches after it. */
    synchronized void restoreProducers() throws IOException {
        producers = replayProducers(endOffset);
        settleTransactions();
    }

    /**
     * The producers at the end offset, by way of the latest snapshot up to an offset. The aborts on the way that an index
     * lacks are added to it.
     */
    ProducerStateManager replayProducers(long maxSnapshotOffset) throws IOException {
        SnapshotFiles.Restored restored = snapshots.restore(maxSnapshotOffset);
        replay(restored.offset(), batch -> {
            AbortedTransaction abort = restored.producers().track(batch);
            restored.producers().settle(highWatermark);
            if (abort != null) {
                segments.get(segments.indexOf(abort.markerOffset())).aborts().add(abort);
            }
        });
        return restored.producers();
    }
}
