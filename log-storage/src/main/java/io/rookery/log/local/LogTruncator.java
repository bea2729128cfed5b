package io.rookery.log.local;

import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayTail;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentRecovery;
import io.rookery.log.segment.SegmentSearch;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Cuts a log's end, and everything that describes it. The caller holds the upkeep lock.
 *
 * <p>A cut above the recovery point is synced in the background, as it lies on the path of a failover. If a power
 * failure undoes it, recovery finds the old tail with its old epochs, and the follower cuts it again.
 */
final class LogTruncator {
    private static final Logger LOG = LoggerFactory.getLogger(LogTruncator.class);

    private final LogState log;
    private final LogFlusher flusher;

    LogTruncator(LogState log, LogFlusher flusher) {
        this.log = log;
        this.flusher = flusher;
    }

    /** Does all there is to do, without a file, if no batch reaches the offset. The upkeep lock is not needed. */
    boolean truncateIfPastEnd(long offset) {
        synchronized (log) {
            log.requireUsable();
            if (offset < log.endOffset) {
                return false;
            }
            log.epochs = log.epochs.below(log.endOffset);
            return true;
        }
    }

    void expectCut(long offset) {
        synchronized (log) {
            long kept = Math.max(offset, log.startOffset);
            if (kept < log.endOffset) {
                long base = log.segments.get(log.segments.indexOf(kept)).baseOffset();
                lowerInMemory(kept, Math.max(base, kept - 1));
            }
        }
    }

    void expectRestart() {
        synchronized (log) {
            lowerInMemory(log.startOffset, log.startOffset);
        }
    }

    void truncateTo(long offset) throws IOException {
        truncateTo(offset, null);
    }

    void setAsideFrom(long offset) throws IOException {
        synchronized (log.rollLock) {
            synchronized (log) {
                if (Math.max(offset, log.startOffset) >= log.endOffset) {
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

    /** Changes nothing in the log, so a lack of room for the copy only refuses the cut. */
    private StrayTail beginTail(long offset) {
        try {
            var tail = StrayTail.begin(
                    log, StrayLog.Cause.TRUNCATED, StrayLog.Offsets.of(log, Math.max(offset, log.startOffset)));
            if (offset >= log.segments.get(0).baseOffset()) {
                Segment segment = log.segments.get(log.segments.indexOf(offset));
                tail.copy(segment, new SegmentSearch(segment, segment.size()).positionOf(offset), segment.size());
            }
            return tail;
        } catch (IOException failure) {
            throw log.directory.refuse(failure);
        }
    }

    private void truncateTo(long offset, @Nullable StrayTail tail) throws IOException {
        synchronized (log.rollLock) {
            synchronized (log) {
                if (offset < log.segments.get(0).baseOffset()) {
                    restartAt(offset, tail);
                } else if (!truncateIfPastEnd(offset)) {
                    cut(offset, tail);
                }
            }
        }
    }

    private void restartAt(long offset, @Nullable StrayTail tail) throws IOException {
        synchronized (log.rollLock) {
            synchronized (log) {
                LOG.debug("Restarting {} at offset {}", log.partition, offset);
                log.generation++;
                log.recent = null;
                // Each step leaves a log that a start can load: a prefix of the old one, then none, then the new one.
                long lowest = Math.min(offset, log.startOffset);
                lowerCheckpoints(lowest, lowest);
                log.snapshots.deleteWhere(any -> true);
                log.epochs = LeaderEpochs.NONE;
                discardFrom(0, tail);
                flusher.forgetEpochs();
                log.services.disk().syncDirectory(log.path);

                log.segments =
                        new LogSegments(List.of(log.directory.createSegment(log.path, offset, log.config.segments())));
                log.producers = new ProducerStateManager();
                log.lowestCut = 0;
                log.endOffset = offset;
                log.highWatermark = offset;
                log.startOffset = offset;
                log.settleTransactions();
                flusher.secureEndOrPutOff();
                // The stored offsets are lower now, which is safe, and a new broker restarts thousands of logs.
                Stream.of(OffsetCheckpoint.values()).forEach(log.directory.checkpoints()::touch);
            }
        }
    }

    private void cut(long offset, @Nullable StrayTail tail) throws IOException {
        LOG.debug("Truncating {} from offset {} to {}", log.partition, log.endOffset, offset);
        int last = log.segments.indexOf(offset);
        Segment segment = log.segments.get(last);
        log.generation++;
        log.recent = null;
        lowerCheckpoints(offset, Math.max(segment.baseOffset(), offset - 1));
        boolean dropsSnapshots = log.snapshots.deleteWhere(taken -> taken > offset);
        if (dropsSnapshots || last + 1 < log.segments.count()) {
            discardFrom(last + 1, tail);
            // Were the cut to outlive the loss of these names, the log would have a hole.
            log.services.disk().syncDirectory(log.path);
        }
        log.segments = new LogSegments(log.segments.all().subList(0, last + 1));
        new SegmentRecovery(segment, log.config.segments()).truncateTo(offset);

        // The offset may lie inside a batch or in a gap. The recovery point must stay short of the end of a segment
        // whose cut is not yet durable, or the next segment would put that out of a recovery's sight.
        lower(segment.endOffset(), Math.max(segment.baseOffset(), segment.endOffset() - 1));
        log.directory.checkpoints().settleOrPutOff(log.partition);
        log.endOffset = segment.endOffset();
        log.lowestCut = Math.min(log.lowestCut, log.endOffset);
        log.epochs = log.epochs.below(log.endOffset);
        log.readActiveAge();
        if (!log.producers.rollBackTo(log.endOffset)) {
            log.restoreProducers();
        }
        log.settleTransactions();
        flusher.onTruncation();
    }

    /**
     * A stored offset beyond the cut would vouch for whatever is appended there next, so it is replaced first. No batch
     * has gone yet, so a shortage only refuses the cut.
     */
    private void lowerCheckpoints(long offset, long recoveryPoint) {
        lower(offset, recoveryPoint);
        log.directory.attempt(() -> log.directory.checkpoints().settle(log.partition));
    }

    private void lower(long offset, long recoveryPoint) {
        if (log.startOffset > offset) {
            log.startOffset = offset;
            log.directory.checkpoints().onLowering(log.partition);
        }
        lowerInMemory(offset, recoveryPoint);
    }

    /** Harmless even if no cut follows: the log only claims less. */
    private void lowerInMemory(long offset, long recoveryPoint) {
        log.flushedOffset = Math.min(log.flushedOffset, recoveryPoint);
        if (log.recoveryPoint > recoveryPoint || log.highWatermark > offset || log.cleanedOffset > offset) {
            // A compaction that is under way has relied on these.
            log.generation++;
            log.highWatermark = Math.min(log.highWatermark, offset);
            log.recoveryPoint = Math.min(log.recoveryPoint, recoveryPoint);
            log.cleanedOffset = Math.min(log.cleanedOffset, offset);
            log.directory.checkpoints().onLowering(log.partition);
        }
    }

    /** Goes from the last segment down, so that a crash leaves no gap. */
    private void discardFrom(int first, @Nullable StrayTail tail) throws IOException {
        for (int index = log.segments.count() - 1; index >= first; index--) {
            if (tail != null) {
                tail.take(log.segments.get(index));
            }
            log.directory.trash().discard(log.segments.get(index), log.config.fileDeleteDelayMillis());
        }
    }
}
