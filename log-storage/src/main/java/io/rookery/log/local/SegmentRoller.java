package io.rookery.log.local;

import io.rookery.log.LogConfig;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Decides when a log needs a new segment, and starts it. */
final class SegmentRoller {
    private final LogState log;
    private final LogFlusher flusher;

    SegmentRoller(LogState log, LogFlusher flusher) {
        this.log = log;
        this.flusher = flusher;
    }

    /** Whether the active segment takes bytes that start with this batch. The caller holds the log's lock. */
    boolean accepts(RecordBatch first, int bytes, long lastOffset) {
        Segment active = log.segments.active();
        if (active.size() == 0) {
            return active.reaches(lastOffset);
        }
        SegmentConfig config = log.config.segments();
        // Going by the records' own time, all replicas roll at the same batch.
        long ageMillis = log.firstTimestamp >= 0
                ? first.maxTimestamp() - log.firstTimestamp
                : log.services.clock().wallMillis() - log.firstAppendMillis;
        return (long) active.size() + bytes <= config.maxBytes()
                && ageMillis <= maxAgeMillis()
                && active.hasIndexRoom(config)
                && active.reaches(lastOffset);
    }

    /** The jitter comes from the segment's identity, which spreads partitions as well as chance would. */
    private long maxAgeMillis() {
        SegmentConfig config = log.config.segments();
        long range = Math.min(config.jitterMillis(), config.maxAgeMillis());
        if (range <= 0) {
            return config.maxAgeMillis();
        }
        long seed = ((long) log.partition.topic().hashCode() << Integer.SIZE) + log.partition.partition();
        return config.maxAgeMillis()
                - new SplittableRandom(31 * seed + log.segments.active().baseOffset()).nextLong(range);
    }

    /** Starts a segment at the end offset, unless the test passes under the log's lock or the active one is empty. */
    void rollUnless(BooleanSupplier isFine) throws IOException {
        roll(() -> isFine.getAsBoolean() ? -1 : log.endOffset);
    }

    /** Rolls a log that no append will, so that retention and compaction reach its last records. */
    void rollIfOld() throws IOException {
        long nowMillis = log.services.clock().wallMillis();
        LogConfig.Compaction compaction = log.config.compaction();
        rollUnless(() -> {
            long firstMillis = log.firstTimestamp >= 0
                    ? Math.min(log.firstTimestamp, log.firstAppendMillis)
                    : log.firstAppendMillis;
            boolean overdue = compaction.enabled() && nowMillis - firstMillis > compaction.maxLagMillis();
            return !overdue && nowMillis - log.firstAppendMillis <= maxAgeMillis();
        });
    }

    /** Segments start where the one before ends, so that recovery can tell a lost tail; only a vast gap is skipped. */
    void rollForCopy(RecordBatch batch) throws IOException {
        roll(() -> {
            if (accepts(batch, batch.sizeInBytes(), batch.lastOffset())) {
                return -1;
            }
            return batch.lastOffset() - log.endOffset > Integer.MAX_VALUE ? batch.baseOffset() : log.endOffset;
        });
    }

    /** For a copy of a log whose last batches compaction has dropped. */
    void skipTo(long offset) throws IOException {
        roll(() -> offset);
    }

    private void roll(LongSupplier nextBase) throws IOException {
        synchronized (log.rollLock) {
            long baseOffset;
            synchronized (log) {
                log.requireUsable();
                baseOffset = nextBase.getAsLong();
                if (baseOffset <= log.segments.active().baseOffset()) {
                    return;
                }
                log.directory.requireCheckpoints();
                log.rolling = true;
            }
            try {
                install(openSegment(baseOffset));
            } finally {
                synchronized (log) {
                    log.rolling = false;
                }
            }
        }
    }

    private Segment openSegment(long baseOffset) throws IOException {
        // A tail that a power failure brought back could otherwise pass for the way to the new segment.
        log.segments.active().syncCut();
        Segment next = log.directory.createSegment(log.path, baseOffset, log.config.segments());
        try {
            next.open();
            return next;
        } catch (IOException failure) {
            log.directory.withdraw(next, log.path);
            throw failure;
        }
    }

    private void install(Segment next) {
        synchronized (log) {
            log.endOffset = next.baseOffset();
            flusher.secureSoon();
            log.segments = log.segments.plus(next);
            log.recent = null;
        }
    }
}
