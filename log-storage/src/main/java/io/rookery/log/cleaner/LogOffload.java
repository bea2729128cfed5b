package io.rookery.log.cleaner;

import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.local.LocalLog;
import io.rookery.log.local.PrefixReplay;
import io.rookery.log.segment.DiskTask;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/**
 * For whoever keeps a log's records elsewhere too: it drops local segments, and leaves the start offset where it is.
 * Failures are those of {@link Log}.
 */
public final class LogOffload {
    private final LocalLog log;

    public LogOffload(Log log) {
        this.log = (LocalLog) log;
    }

    /** Where the closed segment ends that has this local offset. Empty if it lies in the active one. */
    public OptionalLong closedSegmentEnd(long offset) {
        LogSegments segments = log.segments();
        int next = segments.indexOf(offset) + 1;
        return next < segments.count() ? OptionalLong.of(segments.get(next).baseOffset()) : OptionalLong.empty();
    }

    /** Where the local segment starts that has this offset, or else the first. */
    public long segmentStart(long offset) {
        LogSegments segments = log.segments();
        return segments.get(segments.indexOf(offset)).baseOffset();
    }

    /** Of the segments that start at the offset or later. */
    public long bytesFrom(long offset) {
        return log.segments().all().stream()
                .filter(segment -> segment.baseOffset() >= offset)
                .mapToLong(Segment::size)
                .sum();
    }

    /**
     * Slow. The offset below which the segments are past these limits or damaged. It rolls the active segment if that
     * is older than this, or is the only one and past the limits.
     */
    public long unwantedBelow(LogConfig.Retention limits, long rollMillis) {
        var unwanted = new AtomicLong();
        log.context().attempt(() -> {
            log.roller().rollIfOlderThan(rollMillis);
            LogSegments segments;
            long endOffset;
            synchronized (log.state()) {
                segments = log.segments();
                endOffset = log.endOffset();
            }
            int count = new RetentionPass(log).expired(segments, endOffset, limits, Long.MAX_VALUE);
            if (count == 1 && segments.count() == 1) {
                log.roller().rollIfActive(segments.active());
            }
            unwanted.set(count < segments.count() ? segments.get(count).baseOffset() : endOffset);
        });
        return log.damage().ranges().stream()
                .mapToLong(range -> closedSegmentEnd(range.from()).orElse(0))
                .reduce(unwanted.get(), Math::max);
    }

    /**
     * Slow. Drops the closed segments that end by the offset, whatever holds the log.
     *
     * @param kept the end of what is kept elsewhere, with the epoch of its last record. Nothing goes unless the log has
     *     that record, and so all the same ones before it
     */
    public void dropBelow(long offset, EpochEnd kept) {
        log.context().attempt(() -> {
            boolean isSame = log.endOffset() >= kept.endOffset() && log.epochAt(kept.endOffset() - 1) == kept.epoch();
            if (isSame && !log.cleaningState().isInPass()) {
                drop(Math.min(Math.min(offset, kept.endOffset()), log.highWatermark()));
            }
        });
    }

    private void drop(long offset) throws IOException {
        // The epochs and the producers must outlive the batches.
        unlessOutOfRoom(log.flusher()::advanceRecoveryPoint);
        int count = log.segments().indexOf(Math.min(offset, log.flusher().recoveryPoint()));
        if (count == 0) {
            return;
        }
        long firstKept = log.segments().get(count).baseOffset();
        if (!log.metadataFiles().hasSnapshot(firstKept)) {
            unlessOutOfRoom(() -> log.metadataFiles().writeSnapshot(new PrefixReplay(log).producersAt(firstKept)));
        }
        log.metadataFiles().markOffloaded();
        log.context().disk().syncDirectory(log.context().path());
        log.directory().runThrough(() -> new RetentionPass(log).drop(count, log.state()::offloadOldest));
    }

    // A full disk is what the drop cures, and the snapshot at the recovery point is enough for a start.
    private static void unlessOutOfRoom(DiskTask task) throws IOException {
        try {
            task.run();
        } catch (IOException failure) {
            if (!DiskShortage.isOfRoom(failure)) {
                throw failure;
            }
        }
    }
}
