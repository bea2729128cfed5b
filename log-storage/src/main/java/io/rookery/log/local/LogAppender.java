package io.rookery.log.local;

import io.rookery.log.Appended;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.netty.buffer.ByteBuf;
import io.rookery.log.producer.ProducerBatch;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.log.segment.AbortedTransaction;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.Shortage;
import java.io.IOException;

/** Writes batches at the end of a log, each time with one system call. */
final class LogAppender {
    private static final int BYTES_THROUGH_MAGIC = 17;

    private final LogState log;
    private final SegmentRoller roller;
    private final LogFlusher flusher;

    LogAppender(LogState log, SegmentRoller roller, LogFlusher flusher) {
        this.log = log;
        this.roller = roller;
        this.flusher = flusher;
    }

    boolean isReadyFor(ByteBuf batches) {
        synchronized (log) {
            return !log.rolling && log.segments.active().isOpen() && hasRoomFor(batches);
        }
    }

    void prepareFor(ByteBuf batches) throws IOException {
        // A batch that is too large will be refused, so it must not start a segment.
        if (RecordBatch.first(batches).hasHeader() && !isTooLarge(RecordBatch.first(batches))) {
            roller.rollUnless(() -> hasRoomFor(batches));
        }
        synchronized (log.rollLock) {
            log.requireUsable();
            log.segments.active().open();
        }
        log.directory.freeSpace().refresh();
    }

    Appended appendAsLeader(ByteBuf buffer, int leaderEpoch, ProducerRequirements admission) throws IOException {
        RecordBatch batch = RecordBatch.first(buffer);
        if (isTooLarge(batch)) {
            throw new ApiException(
                    ErrorCode.RECORD_LIST_TOO_LARGE,
                    "The batch is %d bytes, but a segment of %s holds %d. Send less, or raise the topic's segment.bytes."
                            .formatted(
                                    batch.sizeInBytes(),
                                    log.partition,
                                    log.config.segments().maxBytes()));
        }
        while (true) {
            synchronized (log) {
                log.requireUsable();
                ProducerBatch first = log.producers.check(batch, admission);
                if (first != null) {
                    return new Appended(first.baseOffset(), first.lastOffset(), first.timestamp(), true);
                }
                if (batch.hasProducer() && log.services.producers().isFull() && isFromNewcomer(batch)) {
                    throw log.services.producers().refusal();
                }
                if (!log.rolling && hasRoomFor(buffer)) {
                    batch.place(log.endOffset, leaderEpoch);
                    write(buffer, batch.start(), batch.start() + batch.sizeInBytes());
                    return new Appended(batch.baseOffset(), batch.lastOffset(), batch.maxTimestamp(), false);
                }
            }
            roller.rollUnless(() -> hasRoomFor(buffer));
        }
    }

    /** Appends checked batches from the reader index to an end, in as many segments as they need. */
    void appendAsFollower(ByteBuf buffer, int end) throws IOException {
        int next = buffer.readerIndex();
        while (next < end) {
            var first = new RecordBatch(buffer, next);
            synchronized (log) {
                log.requireUsable();
                if (first.baseOffset() < log.endOffset) {
                    throw corrupt(first, "the log already ends at " + log.endOffset);
                }
                if (!log.rolling && roller.accepts(first, first.sizeInBytes(), first.lastOffset())) {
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
    private boolean isFromNewcomer(RecordBatch batch) {
        return !batch.isControl() && !log.producers.knows(batch.producerId());
    }

    private boolean isTooLarge(RecordBatch batch) {
        return batch.sizeInBytes() > log.config.segments().maxBytes();
    }

    private boolean hasRoomFor(ByteBuf batches) {
        RecordBatch first = RecordBatch.first(batches);
        return !first.hasHeader()
                || roller.accepts(first, batches.readableBytes(), log.endOffset + first.lastOffsetDelta());
    }

    /** Where the run of batches ends that starts with an accepted one and fits the active segment. */
    private int fittingEnd(RecordBatch first, int end) {
        Segment active = log.segments.active();
        long limit = (long) first.start() + log.config.segments().maxBytes() - active.size();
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

    private void write(ByteBuf buffer, int from, int to) throws IOException {
        log.directory.requireCheckpoints();
        if (log.isFuture) {
            log.directory.freeSpace().takeForCopy(to - from);
        } else {
            log.directory.freeSpace().take(to - from);
        }
        Segment active = log.segments.active();
        try {
            active.write(buffer.nioBuffer(from, to - from));
        } catch (IOException failure) {
            // Without a descriptor, the write has not begun.
            if (Shortage.isOfRoom(failure)) {
                log.directory.runIfOpen(active::dropFailedWrite);
            }
            throw failure;
        }
        if (active.size() == 0) {
            log.firstTimestamp = new RecordBatch(buffer, from).maxTimestamp();
            log.firstAppendMillis = log.services.clock().wallMillis();
        }
        RecentBatches recent = log.recent == null ? new RecentBatches(active, log.services.clock()) : log.recent;
        log.recent = recent;
        SegmentConfig config = log.config.segments();
        LeaderEpochs epochs = log.epochs;
        int producersBefore = log.producers.size();
        int next = from;
        while (next < to) {
            var batch = new RecordBatch(buffer, next);
            active.track(batch, config);
            recent.noteEnd();
            epochs = epochs.with(batch.leaderEpoch(), batch.baseOffset());
            AbortedTransaction abort = log.producers.track(batch);
            if (abort != null) {
                active.aborts().add(abort);
            }
            next += batch.sizeInBytes();
        }
        log.services.producers().add(log.producers.size() - producersBefore);
        log.epochs = epochs;
        log.settleTransactions();
        log.endOffset = active.endOffset();
        flusher.onAppend(active);
    }

    private ApiException corrupt(RecordBatch batch, String reason) {
        return new ApiException(
                ErrorCode.CORRUPT_MESSAGE,
                "Cannot copy the batch at offset %d of %s: %s.".formatted(batch.baseOffset(), log.partition, reason));
    }
}
