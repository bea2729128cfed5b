package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.netty.buffer.ByteBuf;
import io.rookery.log.Appended;
import io.rookery.log.producer.ProducerBatch;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;

/** Writes batches at the end of a log, each time with one system call. */
final class LogAppender {
    private static final int BYTES_THROUGH_MAGIC = 17;

    private final LogContext context;
    private final LogState state;
    private final SegmentRoller roller;
    private final LogFlusher flusher;

    LogAppender(LogContext context, LogState state, SegmentRoller roller, LogFlusher flusher) {
        this.context = context;
        this.state = state;
        this.roller = roller;
        this.flusher = flusher;
    }

    boolean isReadyFor(ByteBuf batches) {
        synchronized (state) {
            return !state.areAppendsHeld() && state.segments().active().isOpen() && state.hasRoomFor(batches);
        }
    }

    void prepareFor(ByteBuf batches) throws IOException {
        // A batch that is too large will be refused, so it must not start a segment.
        if (RecordBatch.first(batches).hasHeader() && !isTooLarge(RecordBatch.first(batches))) {
            roller.rollUnlessRoomFor(batches);
        }
        synchronized (context.rollLock()) {
            context.requireUsable();
            state.segments().active().open();
        }
        context.directory().freeSpace().refresh();
    }

    Appended appendAsLeader(ByteBuf buffer, int leaderEpoch, ProducerRequirements requirements) throws IOException {
        RecordBatch batch = RecordBatch.first(buffer);
        if (isTooLarge(batch)) {
            throw new ApiException(
                    ErrorCode.RECORD_LIST_TOO_LARGE,
                    "The batch is %d bytes, but a segment of %s holds %d. Send less, or raise the topic's segment.bytes."
                            .formatted(
                                    batch.sizeInBytes(),
                                    context.partition(),
                                    context.config().segments().maxBytes()));
        }
        while (true) {
            synchronized (state) {
                context.requireUsable();
                ProducerBatch first = state.producers().check(batch, requirements);
                if (first != null) {
                    return new Appended(first.baseOffset(), first.lastOffset(), first.timestamp(), true);
                }
                if (batch.hasProducer() && context.producerIds().isFull() && isFromNewProducer(batch)) {
                    throw context.producerIds().refusal();
                }
                if (!state.areAppendsHeld() && state.hasRoomFor(buffer)) {
                    batch.place(state.endOffset(), leaderEpoch);
                    write(buffer, batch.start(), batch.start() + batch.sizeInBytes());
                    return new Appended(batch.baseOffset(), batch.lastOffset(), batch.maxTimestamp(), false);
                }
            }
            roller.rollUnlessRoomFor(buffer);
        }
    }

    /** Appends checked batches from the reader index to an end, in as many segments as they need. */
    void appendAsFollower(ByteBuf buffer, int end) throws IOException {
        int next = buffer.readerIndex();
        while (next < end) {
            var first = new RecordBatch(buffer, next);
            synchronized (state) {
                context.requireUsable();
                if (first.baseOffset() < state.endOffset()) {
                    throw corrupt(first, "the log already ends at " + state.endOffset());
                }
                if (!state.areAppendsHeld() && state.hasRoomForCopy(first)) {
                    next = fittingEnd(first, end);
                    write(buffer, first.start(), next);
                    continue;
                }
            }
            roller.rollForCopy(first);
        }
    }

    /** Checks a leader's batches against each other, and returns where the last whole one ends. */
    int checkCopies(ByteBuf buffer) {
        int next = buffer.readerIndex();
        long nextOffset = 0;
        while (buffer.writerIndex() - next >= BYTES_THROUGH_MAGIC) {
            var batch = new RecordBatch(buffer, next);
            if (!batch.isPlausible()) {
                throw corrupt(batch, "its format or its size is impossible");
            }
            if (batch.sizeInBytes() > buffer.writerIndex() - next) {
                break;
            }
            if (!batch.hasValidChecksum()) {
                throw corrupt(batch, "its checksum is wrong");
            }
            if (batch.baseOffset() < nextOffset || batch.lastOffset() < batch.baseOffset()) {
                throw corrupt(batch, "its offsets go back");
            }
            nextOffset = batch.lastOffset() + 1;
            next += batch.sizeInBytes();
        }
        return next;
    }

    // A marker is always taken, or its transaction could never end.
    @GuardedBy("state")
    private boolean isFromNewProducer(RecordBatch batch) {
        return !batch.isControl() && !state.producers().knows(batch.producerId());
    }

    private boolean isTooLarge(RecordBatch batch) {
        return batch.sizeInBytes() > context.config().segments().maxBytes();
    }

    /** Where the run of batches ends that starts with an accepted one and fits the active segment. */
    @GuardedBy("state")
    private int fittingEnd(RecordBatch first, int end) {
        Segment active = state.segments().active();
        long limit = (long) first.start() + context.config().segments().maxBytes() - active.size();
        int next = first.start() + first.sizeInBytes();
        while (next < end) {
            var batch = new RecordBatch(first.buffer(), next);
            if (next + batch.sizeInBytes() > limit || !active.reaches(batch.lastOffset())) {
                break;
            }
            next += batch.sizeInBytes();
        }
        return next;
    }

    @GuardedBy("state")
    private void write(ByteBuf buffer, int from, int to) throws IOException {
        context.directory().requireCheckpoints();
        if (context.isFuture()) {
            context.directory().freeSpace().takeForCopy(to - from);
        } else {
            context.directory().freeSpace().take(to - from);
        }
        Segment active = state.segments().active();
        try {
            active.write(buffer.nioBuffer(from, to - from));
        } catch (IOException failure) {
            // Without a descriptor, the write has not begun.
            if (DiskShortage.isOfRoom(failure)) {
                context.directory().runIfOpen(active::dropFailedWrite);
            }
            throw failure;
        }
        state.onWritten(active, buffer, from, to);
        flusher.onAppend(active, state.plannedTasks());
    }

    private ApiException corrupt(RecordBatch batch, String reason) {
        return new ApiException(
                ErrorCode.CORRUPT_MESSAGE,
                "Cannot copy the batch at offset %d of %s: %s."
                        .formatted(batch.baseOffset(), context.partition(), reason));
    }
}
