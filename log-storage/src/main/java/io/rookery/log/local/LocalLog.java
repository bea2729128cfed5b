package io.rookery.log.local;

import io.rookery.log.Appended;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.LogRead;
import io.rookery.log.TimestampedOffset;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.netty.buffer.ByteBuf;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Joins the parts of a log, and turns their I/O failures into an offline directory. */
final class LocalLog implements Log {
    private interface Work<T> {
        T run() throws IOException;
    }

    final LogState state;
    final LogFlusher flusher;
    final SegmentRoller roller;
    private final LogAppender appender;
    private final LogReader reader;
    private final LogTruncator truncator;

    LocalLog(LogState state, LogFlusher flusher) {
        this.state = state;
        this.flusher = flusher;
        roller = new SegmentRoller(state, flusher);
        appender = new LogAppender(state, roller, flusher);
        reader = new LogReader(state);
        truncator = new LogTruncator(state, flusher);
    }

    @Override
    public TopicPartition partition() {
        return state.partition;
    }

    @Override
    public Uuid topicId() {
        return state.topicId;
    }

    @Override
    public void configure(LogConfig config) {
        if (!config.equals(state.config)) {
            state.config = config;
            flusher.onConfigChange();
        }
    }

    @Override
    public long startOffset() {
        return state.startOffset;
    }

    @Override
    public long endOffset() {
        return state.endOffset;
    }

    @Override
    public long highWatermark() {
        return state.highWatermark;
    }

    @Override
    public long lastStableOffset() {
        return state.lastStableOffset();
    }

    @Override
    public void setHighWatermark(long offset) {
        if (offset != state.highWatermark) {
            state.setHighWatermark(offset);
        }
    }

    @Override
    public void raiseStartOffset(long offset) {
        if (offset > state.startOffset) {
            state.raiseStartOffset(offset);
        }
    }

    @Override
    public CompletionStage<Void> storeStartOffset() {
        return CompletableFuture.runAsync(
                () -> state.attempt(() -> state.directory.checkpoints().writeChanged(List.of(OffsetCheckpoint.START_OFFSET))),
                state.directory.background());
    }

    @Override
    public boolean isOnFullDisk() {
        return state.directory.freeSpace().isFull();
    }

    @Override
    public boolean isReadyFor(ByteBuf batches) {
        return appender.isReadyFor(batches);
    }

    @Override
    public void prepareFor(ByteBuf batches) {
        try {
            appender.prepareFor(batches);
        } catch (IOException failure) {
            throw state.directory.refuse(failure);
        }
    }

    @Override
    public Appended appendAsLeader(ByteBuf validBatch, int leaderEpoch, ProducerRequirements admission) {
        return guarded(() -> appender.appendAsLeader(validBatch, leaderEpoch, admission));
    }

    @Override
    public void appendAsFollower(ByteBuf batches) {
        state.requireUsable();
        int end = appender.checkCopies(batches);
        RecordBatch first = RecordBatch.first(batches);
        // A leader's start offset can lie inside a batch, which it can only send whole.
        if (end > first.start()
                && startOffset() == endOffset()
                && first.baseOffset() < endOffset()
                && first.lastOffset() >= endOffset()) {
            restartAt(first.baseOffset());
        }
        try {
            appender.appendAsFollower(batches, end);
        } catch (IOException failure) {
            throw state.directory.refuse(failure);
        }
    }

    @Override
    public boolean knowsProducer(long producerId) {
        synchronized (state) {
            return state.producers.knows(producerId);
        }
    }

    @Override
    public boolean wouldOpenTransaction(long producerId, short producerEpoch) {
        synchronized (state) {
            return state.producers.wouldOpenTransaction(producerId, producerEpoch);
        }
    }

    @Override
    public List<ProducerSummary> producers() {
        synchronized (state) {
            return state.producers.summaries(Long.MAX_VALUE);
        }
    }

    @Override
    public boolean isFlushDue() {
        return state.endOffset - state.flushedOffset >= state.config.flush().messages();
    }

    @Override
    public long flushedOffset() {
        return state.flushedOffset;
    }

    @Override
    public void flush() {
        state.attempt(flusher::flush);
    }

    @Override
    public boolean isRecent(long offset) {
        return reader.isRecent(offset);
    }

    @Override
    public LogRead read(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch) {
        return guarded(() -> reader.read(offset, limitOffset, maxBytes, atLeastOneBatch, false));
    }

    @Override
    public LogRead readCommitted(long offset, int maxBytes, boolean atLeastOneBatch) {
        return guarded(() -> reader.read(offset, lastStableOffset(), maxBytes, atLeastOneBatch, true));
    }

    @Override
    public Optional<TimestampedOffset> firstAtOrAfter(long timestamp) {
        return guarded(() -> reader.firstAtOrAfter(timestamp));
    }

    @Override
    public Optional<TimestampedOffset> largestTimestamp() {
        return guarded(reader::largestTimestamp);
    }

    @Override
    public long lastFetchMillis() {
        return state.lastFetchMillis;
    }

    @Override
    public void noteFetch() {
        state.lastFetchMillis = state.services.clock().wallMillis();
    }

    @Override
    public List<Long> segmentOffsetsBefore(long timestamp, int limit) {
        return guarded(() -> reader.segmentOffsetsBefore(timestamp, limit));
    }

    @Override
    public void beginEpoch(int leaderEpoch) {
        synchronized (state) {
            state.requireUsable();
            state.epochs = state.epochs.with(leaderEpoch, state.endOffset);
        }
    }

    @Override
    public int latestEpoch() {
        return state.epochs.latest();
    }

    @Override
    public int epochAt(long offset) {
        return state.epochs.at(offset);
    }

    @Override
    public EpochEnd endOfEpoch(int epoch) {
        // In this order, the end cannot include records of an epoch that began in between.
        long endOffset = state.endOffset;
        return state.epochs.endOf(epoch, endOffset);
    }

    @Override
    public void expectCut(long offset) {
        state.maintainIfUsable(() -> truncator.expectCut(offset));
    }

    @Override
    public void expectRestart() {
        state.maintainIfUsable(truncator::expectRestart);
    }

    @Override
    public void truncateTo(long offset) {
        if (!truncator.truncateIfPastEnd(offset)) {
            state.directory.requireRoom();
            state.maintain(() -> truncator.truncateTo(Math.max(0, offset)));
        }
    }

    @Override
    public void setAsideFrom(long offset) {
        state.directory.requireRoom();
        state.maintain(() -> truncator.setAsideFrom(Math.max(0, offset)));
    }

    @Override
    public void restartAt(long offset) {
        state.directory.requireRoom();
        state.maintain(() -> truncator.restartAt(Math.max(0, offset)));
    }

    /** Waits for the work in hand, and lets go of the files. */
    void close(boolean makeDurable) {
        synchronized (state.upkeep) {
            boolean wasUsable = state.isUsable();
            synchronized (state.rollLock) {
                synchronized (state) {
                    state.closed = true;
                    state.generation++;
                    state.recent = null;
                }
            }
            try {
                if (makeDurable && wasUsable) {
                    flusher.finish();
                    for (Segment segment : state.segments.all()) {
                        segment.deleteIndexIfDamaged();
                    }
                }
            } catch (IOException failure) {
                state.directory.onFailedClose(failure);
            }
            state.segments.all().forEach(Segment::retire);
        }
    }

    private <T> T guarded(Work<T> work) {
        try {
            return work.run();
        } catch (IOException failure) {
            throw state.directory.refuse(failure);
        }
    }
}
