package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.LogPrefix;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.producer.ProducerSnapshot;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentRecovery;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.log.segment.SegmentStretch;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayTail;
import io.rookery.protocol.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts a log's end, and everything that describes it. The caller holds the maintenance lock.
 *
 * <p>A cut above the recovery point is synced in the background, as it lies on the path of a failover. If a power
 * failure undoes it, recovery finds the old tail with its old epochs, and the follower cuts it again.
 */
final class LogTruncator {
    private static final Logger LOG = LoggerFactory.getLogger(LogTruncator.class);

    private final LogContext context;
    private final LogState state;
    private final MetadataFiles metadata;
    private final LogFlusher flusher;
    private final CleaningState cleaning;
    private final MoveState move;

    LogTruncator(
            LogContext context,
            LogState state,
            MetadataFiles metadata,
            LogFlusher flusher,
            CleaningState cleaning,
            MoveState move) {
        this.context = context;
        this.state = state;
        this.metadata = metadata;
        this.flusher = flusher;
        this.cleaning = cleaning;
        this.move = move;
    }

    /** Does all there is to do, without a file, if no batch reaches the offset. The maintenance lock is not needed. */
    boolean truncateIfPastEnd(long offset) {
        synchronized (state) {
            context.requireUsable();
            if (offset < state.endOffset()) {
                return false;
            }
            state.dropEpochsPastEnd();
            return true;
        }
    }

    void expectCut(long offset) {
        synchronized (state) {
            long kept = Math.max(offset, state.startOffset());
            if (kept < state.endOffset()) {
                long base = state.segments().get(state.segments().indexOf(kept)).baseOffset();
                lowerInMemory(kept, Math.max(base, kept - 1));
            }
        }
    }

    void expectRestart() {
        synchronized (state) {
            lowerInMemory(state.startOffset(), state.startOffset());
        }
    }

    void truncateTo(long offset) throws IOException {
        truncateTo(offset, null);
    }

    void setAsideFrom(long offset) throws IOException {
        synchronized (context.rollLock()) {
            synchronized (state) {
                if (Math.max(offset, state.startOffset()) >= state.endOffset()) {
                    truncateTo(offset, null);
                    return;
                }
                StrayTail tail = beginTail(offset);
                truncateTo(offset, tail);
                tail.finish("the log is cut there, and they may have been committed");
            }
        }
    }

    void restartAt(long offset) throws IOException {
        restartAt(offset, null);
    }

    void restartAfter(LogPrefix prefix, long startOffset) throws IOException {
        restart(prefix, Math.min(Math.max(startOffset, state.startOffset()), prefix.endOffset()), null);
    }

    /** A segment that outlived the mark would hide the offloaded records before it. */
    private void unmarkAfterSync() throws IOException {
        if (metadata.isOffloaded()) {
            context.disk().syncDirectory(context.path());
            metadata.unmarkOffloaded();
        }
    }

    /** Changes nothing in the log, so a lack of room for the copy only refuses the cut. */
    @GuardedBy("state")
    private StrayTail beginTail(long offset) {
        try {
            var tail = StrayTail.begin(
                    context.home().strays(),
                    context.partition(),
                    metadata.topicId(),
                    StrayLog.Cause.TRUNCATED,
                    state.offsetsFrom(Math.max(offset, state.startOffset())));
            if (offset >= state.segments().get(0).baseOffset()) {
                Segment segment = state.segments().get(state.segments().indexOf(offset));
                tail.copy(segment, new SegmentSearch(segment, segment.size()).positionOf(offset), segment.size());
            }
            return tail;
        } catch (IOException failure) {
            throw context.directory().refuse(failure);
        }
    }

    /** As with a tail, a lack of room for the copy only refuses the cut. */
    private void setAside(Segment segment, SegmentStretch damaged) {
        long end = Math.min(damaged.endOffset(), state.segments().endOf(segment, state.endOffset()));
        try {
            var stray = StrayTail.begin(
                    context.home().strays(),
                    context.partition(),
                    metadata.topicId(),
                    StrayLog.Cause.DAMAGED,
                    new StrayLog.Offsets(damaged.baseOffset(), end, state.highWatermark(), -1));
            stray.copy(segment, damaged.from(), damaged.to());
            stray.finish("those below offset " + end + " are damaged, and the log is cut among them");
        } catch (IOException failure) {
            throw context.directory().refuse(failure);
        }
    }

    private void truncateTo(long offset, @Nullable StrayTail tail) throws IOException {
        synchronized (context.rollLock()) {
            synchronized (state) {
                if (offset < state.segments().get(0).baseOffset()) {
                    // Offloaded records stay part of the log, so it must not start after them.
                    restartAt(Math.min(offset, state.startOffset()), tail);
                } else if (!truncateIfPastEnd(offset)) {
                    cut(offset, tail);
                }
            }
        }
    }

    private void restartAt(long offset, @Nullable StrayTail tail) throws IOException {
        restart(new LogPrefix(offset, List.of(), Bytes.EMPTY), offset, tail);
    }

    private void restart(LogPrefix prefix, long startOffset, @Nullable StrayTail tail) throws IOException {
        long offset = prefix.endOffset();
        ProducerStateManager producers = ProducerSnapshot.producersIn(prefix.producers(), offset);
        LeaderEpochs epochs =
                new LeaderEpochs(prefix.epochs()).from(startOffset).below(offset);
        synchronized (context.rollLock()) {
            synchronized (state) {
                LOG.debug("Restarting {} at offset {}", context.partition(), offset);
                state.invalidateReads();
                // Each step leaves a log that a start can load: a prefix of the old one, then none, then the new one.
                long lowest = Math.min(offset, state.startOffset());
                lowerCheckpoints(lowest, lowest);
                metadata.deleteSnapshots(any -> true);
                state.dropAllEpochs();
                discardFrom(0, tail);
                metadata.forgetEpochs();
                if (startOffset < offset) {
                    // No batch will tell these, so they must be there before the segment that vouches for them.
                    context.disk().syncDirectory(context.path());
                    metadata.writeSnapshot(ProducerSnapshot.of(producers, offset));
                    metadata.storeEpochs(epochs, offset);
                    metadata.markOffloaded();
                } else {
                    unmarkAfterSync();
                }
                context.disk().syncDirectory(context.path());
                state.restartWith(
                        context.directory()
                                .createSegment(
                                        context.path(), offset, context.config().segments()),
                        startOffset,
                        epochs,
                        producers);
                move.onCut(0);
                flusher.onRestart();
                // The stored offsets are lower now, which is safe, and a new broker restarts thousands of logs.
                Stream.of(OffsetCheckpoint.values()).forEach(context.directory().checkpoints()::touch);
            }
        }
    }

    @GuardedBy("state")
    private void cut(long offset, @Nullable StrayTail tail) throws IOException {
        LOG.debug("Truncating {} from offset {} to {}", context.partition(), state.endOffset(), offset);
        int last = state.segments().indexOf(offset);
        Segment segment = state.segments().get(last);
        var recovery = new SegmentRecovery(
                segment, context.config().segments(), damaged -> state.damage().note(segment, damaged));
        SegmentRecovery.Cut cut = recovery.planCut(offset);
        // A tail has these bytes already.
        if (tail == null) {
            cut.splitDamage().ifPresent(damaged -> setAside(segment, damaged));
        }
        state.invalidateReads();
        lowerCheckpoints(offset, Math.max(segment.baseOffset(), offset - 1));
        boolean dropsSnapshots = metadata.deleteSnapshots(taken -> taken > offset);
        if (dropsSnapshots || last + 1 < state.segments().count()) {
            discardFrom(last + 1, tail);
            // Were the cut to outlive the loss of these names, the log would have a hole.
            context.disk().syncDirectory(context.path());
        }
        state.keepFirstSegments(last + 1);
        recovery.truncate(cut);
        // The offset may lie inside a batch or in a gap. The recovery point must stay short of the end of a segment
        // whose cut is not yet durable, or the next segment would put that out of a recovery's sight.
        lower(segment.endOffset(), Math.max(segment.baseOffset(), segment.endOffset() - 1));
        context.directory().checkpoints().settleOrPutOff(context.partition());
        state.endWithActiveSegment();
        move.onCut(state.endOffset());
        state.readActiveAge();
        state.rollBackProducers(metadata);
        flusher.onTruncation();
    }

    /**
     * A stored offset beyond the cut would vouch for whatever is appended there next, so it is replaced first. No batch
     * has gone yet, so a shortage only refuses the cut.
     */
    @GuardedBy("state")
    private void lowerCheckpoints(long offset, long recoveryPoint) {
        lower(offset, recoveryPoint);
        context.directory().attempt(() -> context.directory().checkpoints().settle(context.partition()));
    }

    @GuardedBy("state")
    private void lower(long offset, long recoveryPoint) {
        if (state.lowerStartOffset(offset)) {
            context.directory().checkpoints().onLowering(context.partition());
        }
        lowerInMemory(offset, recoveryPoint);
    }

    /** Harmless even if no cut follows: the log only claims less. */
    @GuardedBy("state")
    private void lowerInMemory(long offset, long recoveryPoint) {
        boolean claimedMore = flusher.recoveryPoint() > recoveryPoint
                || state.highWatermark() > offset
                || cleaning.cleanedOffset() > offset;
        flusher.lowerTo(recoveryPoint);
        cleaning.lowerTo(offset);
        if (claimedMore) {
            state.lowerHighWatermark(offset);
            context.directory().checkpoints().onLowering(context.partition());
        }
    }

    /** Goes from the last segment down, so that a crash leaves no gap. */
    @GuardedBy("state")
    private void discardFrom(int first, @Nullable StrayTail tail) throws IOException {
        for (int index = state.segments().count() - 1; index >= first; index--) {
            if (tail != null) {
                tail.take(state.segments().get(index));
            }
            context.directory()
                    .deleter()
                    .discard(state.segments().get(index), context.config().fileDeleteDelayMillis());
        }
    }
}
