package io.rookery.log.recovery;

import io.rookery.log.LogConfig;
import io.rookery.log.checkpoint.CheckpointedOffsets;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.log.local.LocalLog;
import io.rookery.log.local.LogFlusher;
import io.rookery.log.local.LogState;
import io.rookery.log.local.LogTruncator;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayTail;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.SegmentFileName;
import io.rookery.log.segment.SegmentFileName.Kind;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentRecovery;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Opens one log. It trusts what lies below the recovery point, and rebuilds the rest from the batches. */
final class LogLoader {

    private final LogDirectory directory;
    private final Disk disk;
    private final TopicPartition partition;
    private final Path path;
    private final LogConfig config;
    private final CheckpointedOffsets stored;
    private final boolean clean;
    private final long trustedBelow;
    private final Set<Long> unindexed = new HashSet<>();
    private final List<Segment> adopted = new ArrayList<>();

    /** The offset from which the scan has yet to show its batches. */
    private long unseen;

    /** The offset from which the indexes may lack aborts. */
    private long abortsLostFrom = Long.MAX_VALUE;

    LogLoader(
            LogDirectory directory,
            TopicPartition partition,
            Path path,
            LogConfig config,
            CheckpointedOffsets stored,
            boolean clean) {
        this.directory = directory;
        this.disk = directory.services().disk();
        this.partition = partition;
        this.path = path;
        this.config = config;
        this.stored = stored;
        this.clean = clean;
        trustedBelow = clean ? SegmentRecovery.TRUST_ALL : stored.of(OffsetCheckpoint.RECOVERY_POINT, partition);
    }

    LocalLog load() throws IOException {
        List<SegmentFileName> files = new InterruptedFileOperations(directory.services(), path).resolve();
        var log = new LogState(partition, directory, path, config, adoptSegments(files));
        files.stream().filter(file -> file.kind() == Kind.SNAPSHOT).forEach(file -> log.snapshots.adopt(file.offset()));
        log.topicId = TopicIdFile.read(disk, path);

        Optional<LeaderEpochs> storedEpochs = LeaderEpochs.read(disk, path);
        log.epochs = storedEpochs.orElse(LeaderEpochs.NONE).below(trustedBelow);
        SnapshotFiles.Restored restored = log.snapshots.restore(trustedBelow);
        log.producers = restored.producers();
        log.highWatermark = stored.of(OffsetCheckpoint.HIGH_WATERMARK, partition);
        log.lastFetchMillis = config.compaction().enabled() ? lastWriteMillis(log) : 0;
        boolean droppedFiles = recoverSegments(log);
        log.endOffset = log.segments.active().endOffset();
        droppedFiles |= log.snapshots.deleteWhere(offset -> offset > log.endOffset);
        if (droppedFiles) {
            disk.syncDirectory(path);
        }
        restoreOffsets(log);
        restoreAborts(log);
        if (restored.offset() != log.recoveryPoint) {
            log.restoreProducers();
        }
        log.settleTransactions();
        if (storedEpochs.isEmpty() && log.recoveryPoint > log.startOffset) {
            log.epochs = LeaderEpochs.NONE;
            log.replay(log.startOffset, batch -> log.epochs = log.epochs.with(batch.leaderEpoch(), batch.baseOffset()));
        }
        log.epochs = log.epochs.below(log.endOffset).from(log.startOffset);
        log.recoveryPoint = Math.min(log.recoveryPoint, log.segments.active().maxRecoveryPoint());
        log.readActiveAge();
        return finish(log, storedEpochs);
    }

    /** After a load that ran out of room. An index that was half rebuilt goes, or the next load would trust it. */
    void abandon() throws IOException {
        adopted.forEach(Segment::retire);
        for (Segment segment : adopted) {
            if (unindexed.contains(segment.baseOffset())) {
                disk.delete(SegmentFileName.live(segment.baseOffset(), Kind.TIMEINDEX).in(path));
            }
        }
    }

    /** A loader for another attempt. */
    LogLoader afresh() {
        return new LogLoader(directory, partition, path, config, stored, clean);
    }

    private List<Segment> adoptSegments(List<SegmentFileName> files) throws IOException {

        for (SegmentFileName file : files) {
            if (file.kind() == Kind.LOG) {
                var segment = new Segment(directory.services().files(), path, file.offset(), SegmentFileName.Stage.LIVE);
                if (!segment.adopt(Collections.binarySearch(files, SegmentFileName.live(file.offset(), Kind.TXNINDEX)) >= 0)) {
                    unindexed.add(file.offset());
                    if (file.offset() < trustedBelow) {
                        abortsLostFrom = Math.min(abortsLostFrom, file.offset());
                    }
                }
                adopted.add(segment);
            }
        }
        if (adopted.isEmpty()) {
            long startOffset = stored.of(OffsetCheckpoint.START_OFFSET, partition);
            adopted.add(new Segment(directory.services().files(), path, startOffset, SegmentFileName.Stage.LIVE).create(0));
        }
        return adopted;
    }

    /** Asked before recovery can touch the files. */
    private static long lastWriteMillis(LogState log) throws IOException {
        for (int index = log.segments.count() - 1; index >= 0; index--) {
            if (log.segments.get(index).size() > 0) {
                return new SegmentSearch(log.segments.get(index), 0).modifiedMillis();
            }
        }
        return 0;
    }

    /** Returns whether it dropped any segment. */
    private boolean recoverSegments(LogState log) throws IOException {
        List<Segment> segments = log.segments.all();
        int first = log.segments.indexOf(trustedBelow);
        for (int index = 0; index < segments.size(); index++) {
            Segment segment = segments.get(index);
            if (unindexed.contains(segment.baseOffset())) {
                recovery(segment).forgetIndexes();
                if (index < first) {
                    recovery(segment).reindex();
                }
            }
            if (index >= first
                    && !recover(log, segment, index + 1 < segments.size() ? segments.get(index + 1) : null)) {
                return endAt(log, index);
            }
        }
        return false;
    }

    /** Returns whether the log goes on in the next segment. */
    private boolean recover(LogState log, Segment segment, @Nullable Segment next) throws IOException {
        int fileSize = segment.size();
        boolean intact = recovery(segment).recover(trustedBelow, batch -> track(log, batch));
        boolean goesOn = next != null && leadsTo(log, segment, intact, next);
        if (!goesOn) {
            keepRemainder(log, segment, fileSize);
        }
        segment.trim();
        if (!intact || !clean) {
            segment.assumeUnsynced();
        }
        if (next != null) {
            segment.indexMaxTimestamp();
        }
        return goesOn;
    }

    private boolean leadsTo(LogState log, Segment segment, boolean intact, Segment next) {
        // A segment that lost whole batches from its end looks intact. Compaction leaves such gaps too, but only in
        // what had been synced, as a later snapshot shows; and without any recovery points, nothing tells them apart.
        boolean gapIsPlausible = log.snapshots.latest() >= next.baseOffset() || !stored.has(OffsetCheckpoint.RECOVERY_POINT);
        return segment.endOffset() == next.baseOffset()
                || (intact && segment.endOffset() < next.baseOffset() && gapIsPlausible);
    }

    /** A bad batch shows where the log can no longer be served, and not that what follows it is worthless. */
    private void keepRemainder(LogState log, Segment last, int fileSize) throws IOException {
        boolean mayBeTorn = !clean
                && stored.has(OffsetCheckpoint.RECOVERY_POINT)
                && last.endOffset() >= log.highWatermark
                && !hasBatchesAfter(log, last);
        if (!mayBeTorn && !last.isBlank(last.size(), fileSize)) {
            StrayTail tail = beginTail(log, StrayLog.Cause.DAMAGED, last.endOffset());
            tail.copy(last, last.size(), fileSize);
            tail.finish("recovery cannot read the batch there");
        }
    }

    private static boolean hasBatchesAfter(LogState log, Segment segment) {
        return log.segments.all().stream()
                .anyMatch(later -> later.baseOffset() > segment.baseOffset() && later.size() > 0);
    }

    private static StrayTail beginTail(LogState log, StrayLog.Cause cause, long startOffset) throws IOException {
        return StrayTail.begin(log, cause, new StrayLog.Offsets(startOffset, -1, log.highWatermark, -1));
    }

    private void track(LogState log, RecordBatch batch) {
        if (batch.baseOffset() >= unseen) {
            log.epochs = log.epochs.with(batch.leaderEpoch(), batch.baseOffset());
            log.producers.track(batch);
            log.producers.settle(log.highWatermark);
            if (batch.isControl() && !Marker.in(batch).map(Marker::commits).orElse(true)) {
                abortsLostFrom = Math.min(abortsLostFrom, batch.baseOffset());
            }
            unseen = batch.lastOffset() + 1;
        }
    }

    /** The scan cannot do this: it starts at the recovery point, where there may be no snapshot. */
    private void restoreAborts(LogState log) throws IOException {
        if (abortsLostFrom >= log.endOffset) {
            return;
        }
        log.replayProducers(abortsLostFrom);
        for (Segment segment : log.segments.from(abortsLostFrom)) {
            // No later recovery would look below the recovery point.
            if (segment.baseOffset() < log.recoveryPoint && segment.aborts().hasPending()) {
                segment.sync();
                disk.syncDirectory(path);
            }
        }
    }

    private boolean endAt(LogState log, int last) throws IOException {
        List<Segment> segments = log.segments.all();
        StrayTail tail = hasBatchesAfter(log, segments.get(last))
                ? beginTail(
                        log, StrayLog.Cause.TRUNCATED, segments.get(last + 1).baseOffset())
                : null;
        for (int index = segments.size() - 1; index > last; index--) {
            if (tail != null) {
                tail.take(segments.get(index));
            }
            directory.trash().discard(segments.get(index), config.fileDeleteDelayMillis());
        }
        log.segments = new LogSegments(segments.subList(0, last + 1));
        if (tail != null) {
            tail.finish("the log is damaged before them, at offset "
                    + segments.get(last).endOffset());
        }
        return last + 1 < segments.size();
    }

    private void restoreOffsets(LogState log) throws IOException {
        long startOffset = Math.max(log.segments.get(0).baseOffset(), stored.of(OffsetCheckpoint.START_OFFSET, partition));
        log.startOffset = Math.min(startOffset, log.endOffset);
        log.highWatermark =
                Math.max(log.startOffset, Math.min(stored.of(OffsetCheckpoint.HIGH_WATERMARK, partition), log.endOffset));
        log.cleanedOffset = Math.min(stored.of(OffsetCheckpoint.CLEANED_OFFSET, partition), log.endOffset);
        log.recoveryPoint = Math.min(trustedBelow, log.endOffset);
        log.flushedOffset = log.recoveryPoint;
        if (log.cleanedOffset > 0) {
            // The horizons are not read here. This is an estimate, and the pass that it brings about finds the true
            // ones.
            long cleanedMillis = Math.min(
                    new SegmentSearch(log.segments.get(0), 0).modifiedMillis(),
                    directory.services().clock().wallMillis());
            log.tombstonesDueMillis = cleanedMillis
                    + Math.min(config.compaction().deleteRetentionMillis(), Long.MAX_VALUE - cleanedMillis);
        }
    }

    private LocalLog finish(LogState log, Optional<LeaderEpochs> storedEpochs) throws IOException {
        var flusher = new LogFlusher(log, storedEpochs.orElse(null), clean);

        long startOffset = stored.of(OffsetCheckpoint.START_OFFSET, partition);
        if (startOffset > log.endOffset) {
            // All that is left had been deleted, and its offsets must not be used again.
            new LogTruncator(log, flusher).restartAt(startOffset);
        } else if (log.recoveryPoint < log.segments.active().baseOffset()) {
            synchronized (log) {
                flusher.secureSoon();
            }
        } else if (!clean && log.segments.active().size() > 0) {
            // Otherwise the next roll would have to wait for this.
            flusher.flushSoon();
        }
        return new LocalLog(log, flusher);
    }

    private SegmentRecovery recovery(Segment segment) {
        return new SegmentRecovery(segment, config.segments());
    }
}
