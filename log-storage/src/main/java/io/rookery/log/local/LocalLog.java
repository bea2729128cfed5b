package io.rookery.log.local;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.rookery.log.Appended;
import io.rookery.log.EpochEnd;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.LogPrefix;
import io.rookery.log.LogRead;
import io.rookery.log.TimestampedOffset;
import io.rookery.log.checkpoint.CheckpointedLog;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.producer.ProducerRequirements;
import io.rookery.log.producer.ProducerSummary;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.RecordBatch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;

/** Joins the parts of a log, and turns their I/O failures into an offline directory. */
public final class LocalLog implements Log, CheckpointedLog {
    private interface Work<T> {
        T run() throws IOException;
    }

    private final LogContext context;
    private final LogState state;
    private final MetadataFiles metadata;
    private final CleaningState cleaning;
    private final MoveState move;
    private final LogFlusher flusher;
    private final SegmentRoller roller;
    private final LogAppender appender;
    private final LogReader reader;
    private final LogTruncator truncator;

    /** When the log was last known to have missed nothing that its leader has since compacted away. */
    private volatile long lastFetchMillis;

    public LocalLog(
            LogContext context,
            LogState state,
            MetadataFiles metadata,
            LogFlusher.Durability durability,
            CleaningState cleaning) {
        this.context = context;
        this.state = state;
        this.metadata = metadata;
        this.cleaning = cleaning;
        move = new MoveState(context);
        flusher = new LogFlusher(context, state, metadata, durability);
        roller = new SegmentRoller(context, state, flusher);
        appender = new LogAppender(context, state, roller, flusher);
        reader = new LogReader(context, state);
        truncator = new LogTruncator(context, state, metadata, flusher, cleaning, move);
    }

    public LogContext context() {
        return context;
    }

    public LogState state() {
        return state;
    }

    public MetadataFiles metadataFiles() {
        return metadata;
    }

    public CleaningState cleaningState() {
        return cleaning;
    }

    public DamageState damage() {
        return state.damage();
    }

    public MoveState moveState() {
        return move;
    }

    public LogFlusher flusher() {
        return flusher;
    }

    public SegmentRoller roller() {
        return roller;
    }

    public LogConfig config() {
        return context.config();
    }

    public LogDirectory directory() {
        return context.directory();
    }

    public LogSegments segments() {
        return state.segments();
    }

    /** Takes up the work that the last run left undone. It is the last step of a load. */
    public void resume(long checkpointedStartOffset, boolean cleanShutdown) throws IOException {
        synchronized (context.maintenanceLock()) {
            state.readActiveAge();
            Segment active = segments().active();
            if (checkpointedStartOffset > endOffset()) {
                // All that is left had been deleted, and its offsets must not be used again.
                truncator.restartAt(checkpointedStartOffset);
            } else if (flusher.recoveryPoint() < active.baseOffset()) {
                flusher.advanceRecoveryPointSoon();
            } else if (!cleanShutdown && active.size() > 0) {
                // Otherwise the next roll would have to wait for this.
                flusher.flushSoon();
            }
        }
    }

    /** Slow. A replica takes the log on: it gets the config, and the id if it has none. */
    public void claim(Uuid topicId, LogConfig config) {
        context.requireUsable();
        configure(config);
        if (topicId().isZero() && !topicId.isZero()) {
            context.attempt(() -> metadata.storeTopicId(topicId));
        }
        cleaning.claim();
    }

    /**
     * Rebuilds the producers' state, which was once rebuilt without batches that can now be read, and corrects the
     * aborts that were indexed from it. The caller holds the maintenance lock.
     */
    public void replayProducers(long from) throws IOException {
        metadata.deleteSnapshots(offset -> offset > from);
        context.disk().syncDirectory(context.path());
        synchronized (state) {
            damage().onReplaying();
            state.invalidateReads();
            var aborts = new AbortCorrection(from);
            state.replayProducers(metadata, from, aborts);
            aborts.applyTo(segments(), damage());
            flusher.advanceRecoveryPointSoon();
        }
        context.disk().syncDirectory(context.path());
    }

    public void restoreLastFetch(long wallMillis) {
        lastFetchMillis = wallMillis;
    }

    @Override
    public long offsetFor(OffsetCheckpoint checkpoint) {
        return switch (checkpoint) {
            case RECOVERY_POINT -> flusher.recoveryPoint();
            case START_OFFSET -> startOffset();
            case HIGH_WATERMARK -> highWatermark();
            case CLEANED_OFFSET -> cleaning.cleanedOffset();
        };
    }

    @Override
    public TopicPartition partition() {
        return context.partition();
    }

    @Override
    public Uuid topicId() {
        return metadata.topicId();
    }

    @Override
    public void configure(LogConfig config) {
        if (!config.equals(context.config())) {
            synchronized (state) {
                context.configure(config);
                cleaning.keepReleasesOf(config.holders());
            }
            flusher.onConfigChange();
        }
    }

    @Override
    public long startOffset() {
        return state.startOffset();
    }

    @Override
    public long localStartOffset() {
        return state.localStartOffset();
    }

    @Override
    public long endOffset() {
        return state.endOffset();
    }

    @Override
    public long highWatermark() {
        return state.highWatermark();
    }

    @Override
    public long lastStableOffset() {
        return state.lastStableOffset();
    }

    @Override
    public long plainOffset() {
        return state.plainOffset();
    }

    @Override
    public void setHighWatermark(long offset) {
        if (offset != state.highWatermark()) {
            state.setHighWatermark(offset);
        }
    }

    @Override
    public void raiseStartOffset(long offset) {
        if (offset > state.startOffset()) {
            state.raiseStartOffset(offset);
        }
    }

    @Override
    public CompletionStage<Void> storeStartOffset() {
        return CompletableFuture.runAsync(
                () -> context.attempt(
                        () -> context.directory().checkpoints().writeChanged(List.of(OffsetCheckpoint.START_OFFSET))),
                context.directory().background());
    }

    @Override
    public boolean release(String holder, long offset) {
        synchronized (state) {
            return config().holders().contains(holder) && cleaning.release(holder, Math.min(offset, highWatermark()));
        }
    }

    @Override
    public Map<String, Long> releases() {
        return cleaning.releases();
    }

    @Override
    public long heldOffset() {
        return cleaning.heldOffset(config().holders());
    }

    @Override
    public boolean isOnFullDisk() {
        return context.directory().freeSpace().isFull();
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
            throw context.directory().refuse(failure);
        }
    }

    @Override
    public Appended appendAsLeader(ByteBuf validBatch, int leaderEpoch, ProducerRequirements requirements) {
        return orRefuse(() -> appender.appendAsLeader(validBatch, leaderEpoch, requirements));
    }

    @Override
    public void appendAsFollower(ByteBuf batches) {
        context.requireUsable();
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
            throw context.directory().refuse(failure);
        }
    }

    @Override
    public boolean wouldOpenTransaction(long producerId, short producerEpoch) {
        synchronized (state) {
            return state.producers().wouldOpenTransaction(producerId, producerEpoch);
        }
    }

    @Override
    public List<ProducerSummary> producers() {
        synchronized (state) {
            return state.producers().summaries(Long.MAX_VALUE);
        }
    }

    @Override
    public boolean isFlushDue() {
        return state.endOffset() - flusher.flushedOffset()
                >= context.config().flush().messages();
    }

    @Override
    public long flushedOffset() {
        return flusher.flushedOffset();
    }

    @Override
    public void flush() {
        context.attempt(flusher::flush);
    }

    @Override
    public boolean isRecent(long offset) {
        return reader.isRecent(offset);
    }

    @Override
    public LogRead read(long offset, long limitOffset, int maxBytes, boolean atLeastOneBatch) {
        return orRefuse(() -> reader.read(offset, limitOffset, maxBytes, atLeastOneBatch, false));
    }

    @Override
    public LogRead readCommitted(long offset, int maxBytes, boolean atLeastOneBatch) {
        return orRefuse(() -> reader.read(offset, lastStableOffset(), maxBytes, atLeastOneBatch, true));
    }

    @Override
    public Optional<TimestampedOffset> firstAtOrAfter(long timestamp) {
        return orRefuse(() -> reader.firstAtOrAfter(timestamp));
    }

    @Override
    public Optional<TimestampedOffset> largestTimestamp() {
        return orRefuse(reader::largestTimestamp);
    }

    @Override
    public long lastFetchMillis() {
        return lastFetchMillis;
    }

    @Override
    public void noteFetch() {
        lastFetchMillis = context.clock().wallMillis();
    }

    @Override
    public List<Long> segmentOffsetsBefore(long timestamp, int limit) {
        return orRefuse(() -> reader.segmentOffsetsBefore(timestamp, limit));
    }

    @Override
    public void beginEpoch(int leaderEpoch) {
        state.beginEpoch(leaderEpoch);
    }

    @Override
    public int latestEpoch() {
        return state.epochs().latest();
    }

    @Override
    public int epochAt(long offset) {
        return state.epochs().at(offset);
    }

    @Override
    public EpochEnd endOfEpoch(int epoch) {
        // In this order, the end cannot include records of an epoch that began in between.
        long endOffset = state.endOffset();
        return state.epochs().endOf(epoch, endOffset);
    }

    @Override
    public void expectCut(long offset) {
        context.maintainIfUsable(() -> truncator.expectCut(offset));
    }

    @Override
    public void expectRestart() {
        context.maintainIfUsable(truncator::expectRestart);
    }

    @Override
    public void truncateTo(long offset) {
        if (!truncator.truncateIfPastEnd(offset)) {
            context.directory().requireRoom();
            context.maintain(() -> truncator.truncateTo(Math.max(0, offset)));
        }
    }

    @Override
    public void setAsideFrom(long offset) {
        context.directory().requireRoom();
        context.maintain(() -> truncator.setAsideFrom(Math.max(0, offset)));
    }

    @Override
    public void restartAt(long offset) {
        context.directory().requireRoom();
        context.maintain(() -> truncator.restartAt(Math.max(0, offset)));
    }

    @Override
    public LogPrefix prefixAt(long offset) {
        var prefix = new AtomicReference<LogPrefix>();
        context.attempt(() -> prefix.set(new PrefixReplay(this).prefixAt(offset)));
        return requireNonNull(prefix.get());
    }

    @Override
    public void restartAfter(LogPrefix prefix, long startOffset) {
        context.directory().requireRoom();
        context.maintain(() -> truncator.restartAfter(prefix, startOffset));
    }

    /** Waits for the work in hand, and lets go of the files. */
    public void close(boolean makeDurable) {
        synchronized (context.maintenanceLock()) {
            boolean wasUsable = context.isUsable();
            synchronized (context.rollLock()) {
                synchronized (state) {
                    context.markClosed();
                    state.invalidateReads();
                }
            }
            try {
                if (makeDurable && wasUsable) {
                    flusher.close();
                    for (Segment segment : state.segments().all()) {
                        segment.deleteIndexIfDamaged();
                    }
                }
            } catch (IOException failure) {
                context.directory().onFailedClose(failure);
            }
            state.segments().all().forEach(Segment::retire);
        }
    }

    private <T> T orRefuse(Work<T> work) {
        try {
            return work.run();
        } catch (IOException failure) {
            throw context.directory().refuse(failure);
        }
    }
}
