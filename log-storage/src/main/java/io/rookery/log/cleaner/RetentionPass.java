package io.rookery.log.cleaner;

import io.rookery.log.LogConfig;
import io.rookery.log.local.LocalLog;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes a log's oldest segments once its settings allow. The caller holds the maintenance lock. */
public record RetentionPass(LocalLog log) {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionPass.class);

    /** Returns how many segments went. */
    public int apply() throws IOException {
        // A pass of compaction would be wasted if its segments went from under it.
        if (log.cleaningState().isInPass()) {
            return 0;
        }
        if (log.directory().checkpoints().areOverdue()) {
            return applyWithoutRoom();
        }
        try {
            return applyWithRoom();
        } catch (IOException failure) {
            if (!DiskShortage.isOfRoom(failure)) {
                throw failure;
            }
            return applyWithoutRoom();
        }
    }

    /** Without room for a new segment or a snapshot, only what the last snapshot covers can go. */
    private int applyWithoutRoom() throws IOException {
        LogSegments segments;
        long endOffset;
        synchronized (log.state()) {
            segments = log.segments();
            endOffset = log.endOffset();
        }
        int covered = segments.indexOf(
                Math.min(log.flusher().recoveryPoint(), log.metadataFiles().latestSnapshot()));
        int count = Math.min(expired(segments, endOffset), covered);
        if (count > 0) {
            log.context().disk().syncDirectory(log.context().path());
            log.directory().runThrough(() -> drop(count));
        }
        return count;
    }

    private int applyWithRoom() throws IOException {
        log.roller().rollIfOld();
        LogSegments before;
        long endOffset;
        synchronized (log.state()) {
            before = log.segments();
            endOffset = log.endOffset();
        }
        int count = expired(before, endOffset);
        if (count == before.count()) {
            log.roller().rollIfStillEndsAt(endOffset);
            LogSegments after = log.segments();
            boolean endsAsSeen = after.count() > count && after.get(count).baseOffset() == endOffset;
            count = endsAsSeen ? count : count - 1;
        }
        if (count > 0) {
            delete(count);
        }
        return count;
    }

    private int expired(LogSegments segments, long endOffset) throws IOException {
        // The oldest records go first, so those that are offloaded keep all the local ones.
        boolean startsEarlier = log.startOffset() < segments.get(0).baseOffset();
        return startsEarlier ? 0 : expired(segments, endOffset, log.config().retention(), log.heldOffset());
    }

    /** How many of the oldest segments are past the limits, or below the start offset. */
    int expired(LogSegments segments, long endOffset, LogConfig.Retention limits, long heldOffset) throws IOException {
        long nowMillis = log.context().clock().wallMillis();
        long bytesLeft = segments.bytes();
        for (int index = 0; index < segments.count(); index++) {
            Segment segment = segments.get(index);
            boolean isActive = segment == segments.active();
            long end = isActive ? endOffset : segments.get(index + 1).baseOffset();
            // What was deleted on request is gone for its holder too.
            boolean isHeld = end > Math.max(heldOffset, log.startOffset());
            if (isHeld || end > log.highWatermark() || end == segment.baseOffset()) {
                return index;
            }
            bytesLeft -= segment.size();
            boolean goes = end <= log.startOffset()
                    || (limits.bytes() >= 0 && bytesLeft >= limits.bytes())
                    || (limits.millis() >= 0
                            && (segment.size() == 0
                                    || new SegmentAge(segment, log.config(), nowMillis).allOlderThan(limits.millis())));
            if (!goes) {
                return index;
            }
        }
        return segments.count();
    }

    private void delete(int count) throws IOException {
        // The producers, and the name of the segment that carries the offsets on, must outlive the batches.
        log.flusher().advanceRecoveryPoint();
        log.directory().runThrough(() -> drop(count));
    }

    private void drop(int count) throws IOException {
        if (log.metadataFiles().isOffloaded()) {
            // From here on, the first segment is the better evidence of where the log starts.
            log.metadataFiles().unmarkOffloaded();
        }
        drop(count, log.state()::dropOldest);
    }

    void drop(int count, Consumer<List<Segment>> forget) throws IOException {
        List<Segment> deleted = log.segments().all().subList(0, count);
        forget.accept(deleted);
        for (Segment segment : deleted) {
            log.directory().deleter().discard(segment, log.config().fileDeleteDelayMillis());
        }
        log.metadataFiles().deleteSpareSnapshots(log.segments());
        log.context().disk().syncDirectory(log.context().path());
        LOG.debug("Deleted {} segments of {}, which now starts at {}", count, log.partition(), log.localStartOffset());
    }
}
