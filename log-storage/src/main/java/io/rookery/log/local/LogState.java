package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.netty.buffer.ByteBuf;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.log.segment.SegmentView;
import io.rookery.log.stray.StrayLog;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a log holds: its segments, offsets, leader epochs and producers, which must change together. Its monitor is the
 * append lock. Every change is made under it, and the volatile fields may be read without it.
 */
public final class LogState {
    private final LogContext context;
    private final PlainRun plainRun = new PlainRun();
    private final DamageState damage;

    private volatile LogSegments segments;
    private volatile LeaderEpochs epochs;
    private volatile long startOffset;
    private volatile long endOffset;
    private volatile long highWatermark;

    /** Where the oldest transaction starts that has no marker below the high watermark. */
    private volatile long firstUnstable = Long.MAX_VALUE;

    @GuardedBy("this")
    private ProducerStateManager producers;

    @GuardedBy("this")
    private final RollPolicy rollPolicy;

    @GuardedBy("this")
    private final PlannedTasks plannedTasks = new PlannedTasks();

    @GuardedBy("this")
    private @Nullable RecentBatches recent;

    @GuardedBy("this")
    private boolean appendsHeld;

    @GuardedBy("this")
    private int generation;

    @GuardedBy("this")
    private long appendedBytes;

    /** The log ends where its active segment does. */
    public LogState(
            LogContext context,
            LogSegments segments,
            LeaderEpochs epochs,
            ProducerStateManager producers,
            long startOffset,
            long highWatermark) {
        this.context = context;
        this.segments = segments;
        this.epochs = epochs;
        this.producers = producers;
        this.startOffset = startOffset;
        this.highWatermark = highWatermark;
        endOffset = segments.active().endOffset();
        rollPolicy = new RollPolicy(context);
        damage = new DamageState(context);
        settleTransactions();
    }

    LogSegments segments() {
        return segments;
    }

    DamageState damage() {
        return damage;
    }

    /** The segment must be one of the log's. */
    @GuardedBy("this")
    public SegmentView viewOf(Segment segment) {
        return new SegmentView(
                segment,
                segment.size(),
                segments.endOf(segment, endOffset),
                epochs::at,
                context.config().compaction().enabled(),
                segment.cuts());
    }

    /** Whether the log still has all that the view shows. Unlike the generation, this survives changes elsewhere. */
    @GuardedBy("this")
    public boolean holds(SegmentView view) {
        return context.isUsable()
                && segments.get(segments.indexOf(view.baseOffset())) == view.segment()
                && view.segment().cuts() == view.cuts();
    }

    public LeaderEpochs epochs() {
        return epochs;
    }

    long startOffset() {
        return startOffset;
    }

    long localStartOffset() {
        // The first segment and the start offset rise in one hold of the lock, which must not look like an offload.
        if (segments.get(0).baseOffset() > startOffset) {
            synchronized (this) {
                return Math.max(startOffset, segments.get(0).baseOffset());
            }
        }
        return startOffset;
    }

    long endOffset() {
        return endOffset;
    }

    long highWatermark() {
        return highWatermark;
    }

    long lastStableOffset() {
        // In this order, every transaction that starts below the high watermark has been counted.
        long replicated = highWatermark;
        return Math.min(replicated, Math.max(startOffset, firstUnstable));
    }

    @GuardedBy("this")
    public ProducerStateManager producers() {
        return producers;
    }

    /** Rises when batches or segments go, which voids whatever a slow read or a compaction has found meanwhile. */
    @GuardedBy("this")
    public int generation() {
        return generation;
    }

    /** Since the log was loaded. Unlike its size, this does not fall with retention or compaction. */
    public synchronized long appendedBytes() {
        return appendedBytes;
    }

    /** Null while the log is idle. */
    @GuardedBy("this")
    @Nullable
    RecentBatches recent() {
        return recent;
    }

    @GuardedBy("this")
    RollPolicy rollPolicy() {
        return rollPolicy;
    }

    @GuardedBy("this")
    PlannedTasks plannedTasks() {
        return plannedTasks;
    }

    /** True while the next segment is created, or the log changes directories. */
    @GuardedBy("this")
    boolean areAppendsHeld() {
        return appendsHeld;
    }

    /** Whether the active segment takes a leader's batches, which have no offsets yet. */
    @GuardedBy("this")
    boolean hasRoomFor(ByteBuf batches) {
        RecordBatch first = RecordBatch.first(batches);
        if (!first.hasHeader()) {
            return true;
        }
        return rollPolicy.accepts(
                segments.active(), first, batches.readableBytes(), endOffset + first.lastOffsetDelta());
    }

    /** Whether the active segment takes a batch that has its offsets. */
    @GuardedBy("this")
    boolean hasRoomForCopy(RecordBatch batch) {
        return rollPolicy.accepts(segments.active(), batch, batch.sizeInBytes(), batch.lastOffset());
    }

    /** The offsets of a stray log that would take the records from this one on. */
    StrayLog.Offsets offsetsFrom(long start) {
        return new StrayLog.Offsets(start, endOffset, highWatermark, epochs.at(endOffset - 1));
    }

    /** Makes the batches that were just written to the active segment part of the log. */
    @GuardedBy("this")
    void onWritten(Segment active, ByteBuf buffer, int from, int to) {
        if (active.size() == 0) {
            rollPolicy.onFirstBatch(new RecordBatch(buffer, from).maxTimestamp());
        }
        if (recent == null) {
            recent = new RecentBatches(active, context.clock());
        }
        SegmentConfig config = context.config().segments();
        LeaderEpochs nextEpochs = epochs;
        int producersBefore = producers.size();
        int next = from;
        while (next < to) {
            var batch = new RecordBatch(buffer, next);
            active.track(batch, config);
            plainRun.add(batch);
            recent.noteEnd();
            nextEpochs = nextEpochs.with(batch.leaderEpoch(), batch.baseOffset());
            AbortedTransaction abort = producers.track(batch);
            if (abort != null) {
                active.aborts().add(abort);
            }
            next += batch.sizeInBytes();
        }
        context.producerIds().add(producers.size() - producersBefore);
        appendedBytes += to - from;
        epochs = nextEpochs;
        settleTransactions();
        endOffset = active.endOffset();
    }

    synchronized void beginEpoch(int leaderEpoch) {
        context.requireUsable();
        epochs = epochs.with(leaderEpoch, endOffset);
    }

    synchronized void setHighWatermark(long offset) {
        long clamped = Math.max(localStartOffset(), Math.min(offset, endOffset));
        if (clamped != highWatermark) {
            highWatermark = clamped;
            settleTransactions();
            context.directory().checkpoints().touch(OffsetCheckpoint.HIGH_WATERMARK);
        }
    }

    synchronized long plainOffset() {
        return plainRun.startIfEndingAt(endOffset());
    }

    synchronized void raiseStartOffset(long offset) {
        long capped = Math.min(offset, highWatermark);
        if (capped > startOffset) {
            startOffset = capped;
            epochs = epochs.from(capped);
            context.directory().checkpoints().touch(OffsetCheckpoint.START_OFFSET);
        }
    }

    synchronized void holdAppends(boolean held) {
        appendsHeld = held;
    }

    @GuardedBy("this")
    void forgetRecentBatches() {
        recent = null;
    }

    /** For a log that is about to lose batches or files. */
    @GuardedBy("this")
    void invalidateReads() {
        generation++;
        recent = null;
    }

    /** The first step of a roll: the new segment may start beyond the last batch. */
    @GuardedBy("this")
    void skipTo(long baseOffset) {
        endOffset = baseOffset;
    }

    @GuardedBy("this")
    void addSegment(Segment next) {
        segments = segments.plus(next);
        recent = null;
    }

    /** Puts other segments, or none, in the place of a run that does not include the active one. */
    public synchronized void replace(List<Segment> run, List<Segment> replacements) {
        List<Segment> all = new ArrayList<>(segments.all());
        int first = segments.indexOf(run.get(0).baseOffset());
        all.subList(first, first + run.size()).clear();
        all.addAll(first, replacements);
        segments = new LogSegments(all);
        generation++;
    }

    /** Lets the log start after its oldest segments. */
    public synchronized void dropOldest(List<Segment> oldest) {
        offloadOldest(oldest);
        raiseStartOffset(segments.get(0).baseOffset());
    }

    /** Lets go of the oldest segments, whose records are kept elsewhere. */
    public synchronized void offloadOldest(List<Segment> oldest) {
        replace(oldest, List.of());
        long firstOffset = segments.get(0).baseOffset();
        // The high watermark may have been set back since it was checked.
        setHighWatermark(Math.max(highWatermark, firstOffset));
        damage.onDropped(0, firstOffset);
    }

    /** Learns the age of an active segment that was not started by a roll. */
    synchronized void readActiveAge() throws IOException {
        rollPolicy.readAge(segments.active());
    }

    // The steps of a truncation, which LogTruncator puts in an order that a crash may interrupt anywhere.

    /** Returns whether it was higher. */
    @GuardedBy("this")
    boolean lowerStartOffset(long offset) {
        if (startOffset <= offset) {
            return false;
        }
        startOffset = offset;
        return true;
    }

    /** Also ends a compaction that is under way, which has relied on the old offsets. */
    @GuardedBy("this")
    void lowerHighWatermark(long offset) {
        generation++;
        highWatermark = Math.min(highWatermark, offset);
    }

    @GuardedBy("this")
    void dropEpochsPastEnd() {
        epochs = epochs.below(endOffset);
    }

    @GuardedBy("this")
    void dropAllEpochs() {
        epochs = LeaderEpochs.NONE;
    }

    @GuardedBy("this")
    void keepFirstSegments(int count) {
        segments = new LogSegments(segments.all().subList(0, count));
    }

    /** Follows a cut of the active segment. */
    @GuardedBy("this")
    void endWithActiveSegment() {
        endOffset = segments.active().endOffset();
        dropEpochsPastEnd();
        damage.onCut(endOffset);
    }

    /** Undoes what the producers knew of the batches beyond the end, from the files if memory does not tell. */
    @GuardedBy("this")
    void rollBackProducers(MetadataFiles files) throws IOException {
        if (producers.rollBackTo(endOffset)) {
            settleTransactions();
        } else {
            replayProducers(files, endOffset, LogReplay.Listener.NONE);
        }
    }

    /** Rebuilds the producers from a snapshot at or below the offset. */
    @GuardedBy("this")
    void replayProducers(MetadataFiles files, long offset, LogReplay.Listener listener) throws IOException {
        producers = new LogReplay(segments, endOffset, damage::noteUnreplayed)
                .producers(files.restoreSnapshot(offset), highWatermark, listener);
        settleTransactions();
    }

    @GuardedBy("this")
    void restartWith(Segment empty, long start, LeaderEpochs earlierEpochs, ProducerStateManager earlierProducers) {
        long offset = empty.baseOffset();
        segments = new LogSegments(List.of(empty));
        epochs = earlierEpochs;
        producers = earlierProducers;
        endOffset = offset;
        highWatermark = offset;
        startOffset = start;
        settleTransactions();
        damage.onDropped(0, Long.MAX_VALUE);
    }

    // The steps that end a move to another directory.

    /** For a future log that has copied every batch. The caller holds the append lock of the original. */
    synchronized void alignWith(LogState original) {
        epochs = original.epochs;
        setHighWatermark(original.highWatermark);
        raiseStartOffset(original.startOffset);
    }

    /** Serves the same records from the files of a future log, which is closed. */
    @GuardedBy("this")
    void adoptSegmentsOf(LogState future) {
        segments = future.segments;
        synchronized (future) {
            rollPolicy.copyAge(future.rollPolicy);
        }
        generation++;
    }

    /** Follows a change of the producers or the high watermark. */
    @GuardedBy("this")
    private void settleTransactions() {
        long first = producers.settle(highWatermark);
        if (first != firstUnstable) {
            firstUnstable = first;
        }
    }
}
