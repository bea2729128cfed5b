package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.netty.buffer.ByteBuf;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.function.LongSupplier;

/** Starts a log's next segment, when its {@link RollPolicy} or another part calls for one. An empty segment is not rolled. */
public final class SegmentRoller {
    private static final long NO_ROLL = -1;

    private final LogContext context;
    private final LogState state;
    private final LogFlusher flusher;

    SegmentRoller(LogContext context, LogState state, LogFlusher flusher) {
        this.context = context;
        this.state = state;
        this.flusher = flusher;
    }

    void rollUnlessRoomFor(ByteBuf batches) throws IOException {
        roll(() -> {
            synchronized (state) {
                return state.hasRoomFor(batches) ? NO_ROLL : state.endOffset();
            }
        });
    }

    /** Rolls a log that no append will, so that retention and compaction reach its last records. */
    public void rollIfOld() throws IOException {
        long nowMillis = context.clock().wallMillis();
        roll(() -> {
            synchronized (state) {
                return state.rollPolicy().isOld(state.segments().active(), nowMillis) ? state.endOffset() : NO_ROLL;
            }
        });
    }

    /** By the time of the active segment's first batch. */
    public void rollIfOlderThan(long millis) throws IOException {
        long nowMillis = context.clock().wallMillis();
        roll(() -> {
            synchronized (state) {
                return state.rollPolicy().isOlderThan(millis, nowMillis) ? state.endOffset() : NO_ROLL;
            }
        });
    }

    public void rollIfActive(Segment segment) throws IOException {
        roll(() -> state.segments().active() == segment ? state.endOffset() : NO_ROLL);
    }

    public void rollIfStillEndsAt(long offset) throws IOException {
        roll(() -> state.endOffset() == offset ? offset : NO_ROLL);
    }

    /** Segments start where the one before ends, so that recovery can tell a lost tail; only a vast gap is skipped. */
    void rollForCopy(RecordBatch batch) throws IOException {
        roll(() -> {
            synchronized (state) {
                if (state.hasRoomForCopy(batch)) {
                    return NO_ROLL;
                }
                long endOffset = state.endOffset();
                return batch.lastOffset() - endOffset > Integer.MAX_VALUE ? batch.baseOffset() : endOffset;
            }
        });
    }

    /** For a copy of a log whose last batches compaction has dropped. */
    public void skipTo(long offset) throws IOException {
        roll(() -> offset);
    }

    /** The base offset is asked for in the same hold of the append lock that stops the appends. */
    private void roll(LongSupplier nextBase) throws IOException {
        synchronized (context.rollLock()) {
            long baseOffset;
            synchronized (state) {
                context.requireUsable();
                baseOffset = nextBase.getAsLong();
                if (baseOffset <= state.segments().active().baseOffset()) {
                    return;
                }
                context.directory().requireCheckpoints();
                state.holdAppends(true);
            }
            try {
                install(openSegment(baseOffset));
            } finally {
                state.holdAppends(false);
            }
        }
    }

    @GuardedBy("context.rollLock()")
    private Segment openSegment(long baseOffset) throws IOException {
        // Kafka's recovery would take zeros for damage, and delete the segments that follow them.
        state.segments().active().dropZeros();
        // A tail that a power failure brought back could otherwise pass for the way to the new segment.
        state.segments().active().syncCut();
        Segment next = context.directory()
                .createSegment(context.path(), baseOffset, context.config().segments());
        try {
            next.open();
            return next;
        } catch (IOException failure) {
            context.directory().withdraw(next, context.path());
            throw failure;
        }
    }

    @GuardedBy("context.rollLock()")
    private void install(Segment next) {
        synchronized (state) {
            state.skipTo(next.baseOffset());
            flusher.advanceRecoveryPointSoon();
            state.addSegment(next);
        }
    }
}
