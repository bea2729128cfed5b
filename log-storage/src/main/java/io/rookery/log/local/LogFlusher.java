package io.rookery.log.local;

import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.producer.ProducerSnapshot;
import io.rookery.log.segment.Segment;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Shortage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Makes a log durable, outside the lock that appends take. A flush syncs only what recovery cannot rebuild: the
 * batches, the names and the topic id. Securing an offset also syncs the indexes, the epochs and the producers, and
 * only that moves the recovery point.
 */
final class LogFlusher {
    private static final long IDLE_MILLIS = 30_000;

    private final LogState log;

    // Guarded by the log's lock.
    private @Nullable ProducerSnapshot toSecure;
    private boolean namesUnsynced;
    private boolean flushPlanned;
    private boolean indexWritePlanned;
    private boolean watchingForIdle;

    // Guarded by the upkeep lock.
    private @Nullable LeaderEpochs storedEpochs;
    private boolean topicIdUnsynced;
    private boolean retryPlanned;

    /** The stored epochs are null if their file is missing or damaged. */
    LogFlusher(LogState log, @Nullable LeaderEpochs storedEpochs, boolean isSynced) {
        this.log = log;
        this.storedEpochs = storedEpochs;
        namesUnsynced = !isSynced;
        topicIdUnsynced = !isSynced && !log.topicId.isZero();
    }

    /** Plans the background work that an append calls for. The caller holds the log's lock. */
    void onAppend(Segment active) {
        long flushMillis = log.config.flush().millis();
        if (!flushPlanned && flushMillis != Long.MAX_VALUE) {
            flushPlanned = true;
            log.services.scheduler().after(flushMillis, () -> inBackground(this::flush));
        }
        if (!indexWritePlanned && active.hasIndexChunk()) {
            indexWritePlanned = true;
            inBackground(this::writeIndexes);
        }
        if (!watchingForIdle) {
            watchForIdle();
        }
    }

    /** Lets the next append plan a flush by the new {@code flush.ms}. */
    void onConfigChange() {
        synchronized (log) {
            flushPlanned = false;
        }
    }

    void flushSoon() {
        inBackground(this::flush);
    }

    /** Plans to secure the present end offset. The caller holds the log's lock. */
    void secureSoon() {
        markEnd();
        inBackground(this::secure);
    }

    // The callers of the methods below hold the upkeep lock.

    void storeTopicId(Uuid topicId) throws IOException {
        TopicIdFile.write(log.services.disk(), log.path, topicId);
        log.topicId = topicId;
        topicIdUnsynced = true;
    }

    void flush() throws IOException {
        long endOffset;
        boolean syncNames;
        synchronized (log) {
            endOffset = log.endOffset;
            syncNames = namesUnsynced || topicIdUnsynced;
            namesUnsynced = false;
            flushPlanned = false;
        }
        try {
            for (Segment segment : log.segments.from(log.flushedOffset)) {
                segment.syncBatches();
            }
            if (syncNames) {
                syncNames();
            }
        } catch (IOException failure) {
            synchronized (log) {
                namesUnsynced |= syncNames;
            }
            throw failure;
        }
        log.flushedOffset = endOffset;
    }

    /** Moves the recovery point to the offset that was last marked, if any. */
    void secure() throws IOException {
        ProducerSnapshot snapshot;
        LogSegments segments;
        synchronized (log) {
            snapshot = toSecure;
            toSecure = null;
            segments = log.segments;
        }
        if (snapshot == null) {
            return;
        }
        try {
            secure(snapshot, segments);
        } catch (IOException failure) {
            synchronized (log) {
                toSecure = toSecure == null ? snapshot : toSecure;
            }
            throw failure;
        }
    }

    private void secure(ProducerSnapshot snapshot, LogSegments segments) throws IOException {
        long offset = snapshot.offset();
        long securedBytes = 0;
        for (Segment segment : segments.from(log.recoveryPoint)) {
            if (segment != segments.active() || log.closed) {
                segment.trim();
            }
            if (segment.baseOffset() < offset || log.closed) {
                segment.sync();
                securedBytes += segment.size();
            }
        }
        if (offset > log.recoveryPoint || offset > Math.max(0, log.snapshots.latest())) {
            log.snapshots.write(snapshot);
        }
        storeEpochs(offset);
        syncNames();
        log.recoveryPoint = offset;
        log.flushedOffset = Math.max(log.flushedOffset, offset);
        log.directory.checkpoints().onSecured(securedBytes);
        deleteSpareSnapshots();
    }

    /** Secures all of a log that has been closed to appends. */
    void finish() throws IOException {
        synchronized (log) {
            if (log.recoveryPoint < log.endOffset
                    || namesUnsynced
                    || topicIdUnsynced
                    || !log.segments.active().isSynced()) {
                markEnd();
            }
        }
        secure();
    }

    /** The caller also holds the log's lock, and the log is empty. */
    void secureEnd() throws IOException {
        markEnd();
        secure();
    }

    /** As {@link #secureEnd}, but a shortage leaves it to the background. */
    void secureEndOrPutOff() throws IOException {
        try {
            secureEnd();
        } catch (IOException failure) {
            if (Shortage.behind(failure).isEmpty()) {
                throw failure;
            }
            planRetry();
        }
    }

    /** Goes on from where the flusher of the log's new files has finished. The caller also holds the log's lock. */
    void takeOver(LogFlusher finished) {
        storedEpochs = finished.storedEpochs;
        toSecure = null;
        namesUnsynced = false;
        topicIdUnsynced = false;
    }

    void forgetEpochs() throws IOException {
        if (storedEpochs != null) {
            shortenEpochs(0);
        }
    }

    /** The caller also holds the log's lock. */
    void onTruncation() throws IOException {
        toSecure = null;
        flushSoon();
        if (log.recoveryPoint < log.segments.active().baseOffset()) {
            secureSoon();
        }
        // Rookery's recovery drops the epochs above the recovery point, but Kafka's would believe them.
        boolean staleEpochs = storedEpochs != null && !storedEpochs.equals(storedEpochs.below(log.endOffset));
        if (staleEpochs) {
            shortenEpochs(log.recoveryPoint);
        }
        if (log.snapshots.deleteWhere(offset -> offset > log.endOffset) || staleEpochs) {
            log.services.disk().syncDirectory(log.path);
        }
    }

    /** Keeps those at the start of a segment, and all from the one that a recovery would now begin with. */
    void deleteSpareSnapshots() throws IOException {
        LogSegments segments = log.segments;
        long needed = log.snapshots.latest();
        log.snapshots.deleteWhere(offset ->
                offset < needed && segments.get(segments.indexOf(offset)).baseOffset() != offset);
    }

    private void markEnd() {
        log.segments.active().indexMaxTimestamp();
        toSecure = ProducerSnapshot.of(log.producers, log.endOffset);
        namesUnsynced = true;
    }

    /** Without room for a shorter file, the stale one goes: a start finds the epochs in the batches. */
    private void shortenEpochs(long belowOffset) throws IOException {
        try {
            storeEpochs(belowOffset);
        } catch (IOException failure) {
            if (!Shortage.isOfRoom(failure)) {
                throw failure;
            }
            LeaderEpochs.delete(log.services.disk(), log.path);
            storedEpochs = null;
        }
    }

    private void storeEpochs(long belowOffset) throws IOException {
        LeaderEpochs epochs = log.epochs.below(belowOffset);
        if (storedEpochs == null ? belowOffset > 0 : !epochs.equals(storedEpochs)) {
            epochs.write(log.services.disk(), log.path);
            storedEpochs = epochs;
        }
    }

    private void syncNames() throws IOException {
        if (topicIdUnsynced) {
            TopicIdFile.sync(log.services.disk(), log.path, log.topicId);
            topicIdUnsynced = false;
        }
        log.services.disk().syncDirectory(log.path);
        log.directory.syncNames();
    }

    private void writeIndexes() throws IOException {
        log.segments.active().writeIndexes();
        synchronized (log) {
            indexWritePlanned = false;
        }
    }

    private void watchForIdle() {
        long endOffset = log.endOffset;
        watchingForIdle = true;
        log.services.scheduler().after(IDLE_MILLIS, () -> inBackground(() -> releaseMemoryIfStillAt(endOffset)));
    }

    private void releaseMemoryIfStillAt(long endOffset) throws IOException {
        synchronized (log) {
            if (log.endOffset != endOffset) {
                watchForIdle();
                return;
            }
            watchingForIdle = false;
            log.recent = null;
        }
        writeIndexes();
    }

    private void inBackground(LogState.Task task) {
        log.directory
                .background()
                .execute(() -> log.maintainIfUsable(() -> {
                    if (!log.directory.tryIfOpen(task)) {
                        planRetry();
                    }
                }));
    }

    /** One retry stands for all the tasks that a shortage stops, so that they cannot pile up. */
    private void planRetry() {
        if (!retryPlanned) {
            retryPlanned = true;
            log.services.scheduler().after(LogDirectory.RETRY_MILLIS, () -> inBackground(this::catchUp));
        }
    }

    private void catchUp() throws IOException {
        retryPlanned = false;
        flush();
        secure();
        writeIndexes();
    }
}
