package io.rookery.log.recovery;

import io.rookery.log.LogConfig;
import io.rookery.log.checkpoint.CheckpointedOffsets;
import io.rookery.log.checkpoint.DamageFile;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.OffloadMark;
import io.rookery.log.local.CleaningState;
import io.rookery.log.local.DamageState;
import io.rookery.log.local.DirectoryLogs;
import io.rookery.log.local.LocalLog;
import io.rookery.log.local.LogContext;
import io.rookery.log.local.LogFlusher;
import io.rookery.log.local.LogReplay;
import io.rookery.log.local.LogState;
import io.rookery.log.local.MetadataFiles;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentFileName;
import io.rookery.log.segment.SegmentFileName.Kind;
import io.rookery.log.segment.SegmentRecovery;
import io.rookery.log.segment.SegmentSearch;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayTail;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.records.Marker;
import io.rookery.protocol.records.RecordBatch;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens one log. It trusts what lies below the recovery point, and rebuilds the rest from the batches. */
public final class LogLoader {
    private static final Logger LOG = LoggerFactory.getLogger(LogLoader.class);

    private final DirectoryLogs home;
    private final LogDirectory directory;
    private final Disk disk;
    private final TopicPartition partition;
    private final Path path;
    private final LogConfig config;
    private final CheckpointedOffsets stored;
    private final boolean clean;

    private final Set<Long> unindexed = new HashSet<>();
    private final List<Segment> adopted = new ArrayList<>();

    /** Tell the log, once there is one, of the damage that the load has passed over. */
    private final List<Consumer<DamageState>> damageMet = new ArrayList<>();

    // What the load has found so far. One thread runs it, and then hands these to the log.
    private final SnapshotFiles snapshots;
    private long trustedBelow;
    private Uuid topicId = Uuid.ZERO;
    private LeaderEpochs epochs = LeaderEpochs.NONE;
    private ProducerStateManager producers = new ProducerStateManager();
    private long highWatermark;

    /** The offset from which the scan has yet to show its batches. */
    private long unseen;

    /** The offset from which the indexes may lack aborts. */
    private long abortsLostFrom = Long.MAX_VALUE;

    LogLoader(
            DirectoryLogs home,
            TopicPartition partition,
            Path path,
            LogConfig config,
            CheckpointedOffsets stored,
            boolean clean) {
        this.home = home;
        this.directory = home.directory();
        this.disk = directory.context().disk();
        this.partition = partition;
        this.path = path;
        this.config = config;
        this.stored = stored;
        this.clean = clean;
        snapshots = new SnapshotFiles(disk, path);
        trustedBelow = clean ? SegmentRecovery.TRUST_ALL : stored.of(OffsetCheckpoint.RECOVERY_POINT, partition);
    }

    /** Opens a stray log that has just been given the partition's name, and adds it to its directory's logs. */
    public static LocalLog loadRestored(DirectoryLogs home, StrayLog stray, TopicPartition partition, LogConfig config)
            throws IOException {
        Path path = home.directory().pathOf(partition);
        LocalLog log = new LogLoader(home, partition, path, config, offsetsOf(stray, partition), false).load();
        home.add(log);
        home.directory().checkpoints().writeAll();
        LOG.info("{} is served again as {}, up to offset {}", stray.path(), partition, log.endOffset());
        return log;
    }

    LocalLog load() throws IOException {
        return load(LogListing.read(disk, path));
    }

    /** Nothing may have changed the log's directory since the listing. */
    LocalLog load(LogListing listing) throws IOException {
        List<SegmentFileName> files = new InterruptedFileOperations(directory.context(), path).resolve(listing.names());
        var found = new LogSegments(adoptSegments(files));
        boolean isOffloaded = listing.has(OffloadMark.NAME);
        if (isOffloaded) {
            // Its epochs and producers were synced before the batches went, whatever the checkpoint says.
            trustedBelow = Math.max(trustedBelow, found.get(0).baseOffset());
        }
        files.stream().filter(file -> file.kind() == Kind.SNAPSHOT).forEach(file -> snapshots.adopt(file.offset()));
        topicId = listing.topicId();
        Optional<LeaderEpochs> storedEpochs =
                listing.has(LeaderEpochs.FILE) ? LeaderEpochs.read(disk, path) : Optional.empty();
        epochs = storedEpochs.orElse(LeaderEpochs.NONE).below(trustedBelow);
        SnapshotFiles.Restored restored = snapshots.restore(trustedBelow);
        producers = restored.producers();
        highWatermark = stored.of(OffsetCheckpoint.HIGH_WATERMARK, partition);
        long lastFetchMillis = config.compaction().enabled() ? lastWriteMillis(found) : 0;

        LogSegments segments = recoverSegments(found);
        long endOffset = segments.active().endOffset();
        if (snapshots.deleteWhere(offset -> offset > endOffset) || segments.count() < found.count()) {
            disk.syncDirectory(path);
        }

        long storedStartOffset = stored.of(OffsetCheckpoint.START_OFFSET, partition);
        long localStartOffset = Math.min(Math.max(segments.get(0).baseOffset(), storedStartOffset), endOffset);
        long startOffset = isOffloaded ? Math.min(storedStartOffset, localStartOffset) : localStartOffset;
        highWatermark = Math.max(localStartOffset, Math.min(highWatermark, endOffset));
        long syncedBelow = Math.min(trustedBelow, endOffset);
        CleaningState cleaning = restoreCleaning(segments.get(0), endOffset);

        var replay = new LogReplay(
                segments,
                endOffset,
                (segment, damaged) -> damageMet.add(damage -> damage.noteUnreplayed(segment, damaged)));
        restoreAborts(replay, syncedBelow);
        if (restored.offset() != syncedBelow) {
            producers = replay.producers(snapshots.restore(endOffset), highWatermark);
        }
        if (storedEpochs.isEmpty() && syncedBelow > localStartOffset) {
            epochs = replay.epochs(localStartOffset);
        }
        long recoveryPoint = Math.min(syncedBelow, segments.active().maxRecoveryPoint());

        // A stop leaves the names of a log without offsets unsynced.
        boolean namesSynced = clean && endOffset > 0;
        var context = new LogContext(partition, home, path, config);
        var log = new LocalLog(
                context,
                new LogState(
                        context,
                        segments,
                        epochs.below(endOffset).from(startOffset),
                        producers,
                        startOffset,
                        highWatermark),
                new MetadataFiles(context, topicId, storedEpochs.orElse(null), snapshots, namesSynced),
                new LogFlusher.Durability(recoveryPoint, syncedBelow, namesSynced),
                cleaning);
        if (isOffloaded) {
            log.metadataFiles().noteOffloaded();
        }
        log.restoreLastFetch(lastFetchMillis);
        if (listing.has(DamageFile.NAME) || !damageMet.isEmpty()) {
            restoreDamage(log, DamageFile.read(disk, path));
        }
        log.resume(storedStartOffset, clean);
        return log;
    }

    private void restoreDamage(LocalLog log, DamageFile noted) throws IOException {
        synchronized (log.state()) {
            log.damage().restore(noted);
            damageMet.forEach(note -> note.accept(log.damage()));
            log.damage().forget(0, log.segments().get(0).baseOffset(), List.of());
            log.damage().forget(log.endOffset(), Long.MAX_VALUE, List.of());
        }
        if (!log.damage().needsRepair()) {
            log.damage().store();
        }
    }

    /** After a load that ran out of room. An index that was half rebuilt goes, or the next load would trust it. */
    void abandon() throws IOException {
        adopted.forEach(Segment::retire);
        for (Segment segment : adopted) {
            if (unindexed.contains(segment.baseOffset())) {
                disk.delete(SegmentFileName.live(segment.baseOffset(), Kind.TIMEINDEX)
                        .in(path));
            }
        }
    }

    /** A loader for another attempt. */
    LogLoader afresh() {
        return new LogLoader(home, partition, path, config, stored, clean);
    }

    private List<Segment> adoptSegments(List<SegmentFileName> files) throws IOException {

        for (SegmentFileName file : files) {
            if (file.kind() == Kind.LOG) {
                var segment = new Segment(directory.context().files(), path, file.offset(), SegmentFileName.Stage.LIVE);
                if (!segment.adopt(
                        kind -> Collections.binarySearch(files, SegmentFileName.live(file.offset(), kind)) >= 0)) {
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
            adopted.add(
                    new Segment(directory.context().files(), path, startOffset, SegmentFileName.Stage.LIVE).create(0));
        }
        return adopted;
    }

    /** Asked before recovery can touch the files. */
    private static long lastWriteMillis(LogSegments found) throws IOException {
        for (int index = found.count() - 1; index >= 0; index--) {
            if (found.get(index).size() > 0) {
                return new SegmentSearch(found.get(index), 0).modifiedMillis();
            }
        }
        return 0;
    }

    /** Returns those that stay in the log. */
    private LogSegments recoverSegments(LogSegments found) throws IOException {
        List<Segment> segments = found.all();
        int first = found.indexOf(trustedBelow);
        for (int index = 0; index < segments.size(); index++) {
            Segment segment = segments.get(index);
            if (unindexed.contains(segment.baseOffset())) {
                recovery(segment).forgetIndexes();
                if (index < first) {
                    recovery(segment).reindex();
                }
            }
            if (index >= first && !recover(segment, index + 1 < segments.size() ? segments.get(index + 1) : null)) {
                return endAt(found, index);
            }
        }
        return found;
    }

    /** Returns whether the log goes on in the next segment. */
    private boolean recover(Segment segment, @Nullable Segment next) throws IOException {
        int fileSize = segment.size();
        boolean intact = recovery(segment).recover(trustedBelow, batch -> track(batch));
        boolean goesOn = next != null && leadsTo(segment, intact, next);
        if (!goesOn) {
            keepRemainder(segment, fileSize);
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

    private boolean leadsTo(Segment segment, boolean intact, Segment next) {
        // A segment that lost whole batches from its end looks intact. Compaction leaves such gaps too, but only in
        // what had been synced, as a later snapshot shows; and without any recovery points, nothing tells them apart.
        boolean gapIsPlausible =
                snapshots.latest() >= next.baseOffset() || !stored.has(OffsetCheckpoint.RECOVERY_POINT);
        return segment.endOffset() == next.baseOffset()
                || (intact && segment.endOffset() < next.baseOffset() && gapIsPlausible);
    }

    /** A bad batch shows where the log can no longer be served, and not that what follows it is worthless. */
    private void keepRemainder(Segment last, int fileSize) throws IOException {
        boolean mayBeTorn = !clean
                && stored.has(OffsetCheckpoint.RECOVERY_POINT)
                && last.endOffset() >= highWatermark
                && !hasBatchesAfter(last);
        if (!mayBeTorn && !last.isBlank(last.size(), fileSize)) {
            StrayTail tail = beginTail(StrayLog.Cause.DAMAGED, last.endOffset());
            tail.copy(last, last.size(), fileSize);
            tail.finish("recovery cannot read the batch there");
        }
    }

    private boolean hasBatchesAfter(Segment segment) {
        return adopted.stream().anyMatch(later -> later.baseOffset() > segment.baseOffset() && later.size() > 0);
    }

    private StrayTail beginTail(StrayLog.Cause cause, long startOffset) throws IOException {
        return StrayTail.begin(
                home.strays(), partition, topicId, cause, new StrayLog.Offsets(startOffset, -1, highWatermark, -1));
    }

    private void track(RecordBatch batch) {
        if (batch.baseOffset() >= unseen) {
            epochs = epochs.with(batch.leaderEpoch(), batch.baseOffset());
            producers.track(batch);
            producers.settle(highWatermark);
            if (batch.isControl() && !Marker.in(batch).map(Marker::commits).orElse(true)) {
                abortsLostFrom = Math.min(abortsLostFrom, batch.baseOffset());
            }
            unseen = batch.lastOffset() + 1;
        }
    }

    /** The scan cannot do this: it starts at the recovery point, where there may be no snapshot. */
    private void restoreAborts(LogReplay replay, long recoveryPoint) throws IOException {
        if (abortsLostFrom >= replay.endOffset()) {
            return;
        }
        replay.producers(snapshots.restore(abortsLostFrom), highWatermark);
        for (Segment segment : replay.segments().from(abortsLostFrom)) {
            // No later recovery would look below the recovery point.
            if (segment.baseOffset() < recoveryPoint && segment.aborts().hasPending()) {
                segment.sync();
                disk.syncDirectory(path);
            }
        }
    }

    private LogSegments endAt(LogSegments found, int last) throws IOException {
        List<Segment> segments = found.all();
        StrayTail tail = hasBatchesAfter(segments.get(last))
                ? beginTail(StrayLog.Cause.TRUNCATED, segments.get(last + 1).baseOffset())
                : null;
        for (int index = segments.size() - 1; index > last; index--) {
            if (tail != null) {
                tail.take(segments.get(index));
            }
            directory.deleter().discard(segments.get(index), config.fileDeleteDelayMillis());
        }
        if (tail != null) {
            tail.finish("the log is damaged before them, at offset "
                    + segments.get(last).endOffset());
        }
        return new LogSegments(segments.subList(0, last + 1));
    }

    private CleaningState restoreCleaning(Segment first, long endOffset) throws IOException {
        long cleanedOffset = Math.min(stored.of(OffsetCheckpoint.CLEANED_OFFSET, partition), endOffset);
        if (cleanedOffset <= 0) {
            return CleaningState.neverCompacted();
        }
        // The horizons are not read here. This is an estimate, and the pass that it brings about finds the true ones.
        long cleanedMillis = Math.min(
                new SegmentSearch(first, 0).modifiedMillis(),
                directory.context().clock().wallMillis());
        long keptMillis = Math.min(config.compaction().deleteRetentionMillis(), Long.MAX_VALUE - cleanedMillis);
        return new CleaningState(cleanedOffset, cleanedMillis + keptMillis);
    }

    /** Only a whole log was durable, indexes and all, when it was set aside. */
    private static CheckpointedOffsets offsetsOf(StrayLog stray, TopicPartition partition) {
        Map<OffsetCheckpoint, Map<TopicPartition, Long>> files = new EnumMap<>(OffsetCheckpoint.class);
        files.put(
                OffsetCheckpoint.START_OFFSET, Map.of(partition, stray.offsets().start()));
        files.put(
                OffsetCheckpoint.HIGH_WATERMARK,
                Map.of(partition, stray.offsets().highWatermark()));
        if (stray.cause() == StrayLog.Cause.UNASSIGNED && stray.offsets().end() >= 0) {
            files.put(
                    OffsetCheckpoint.RECOVERY_POINT,
                    Map.of(partition, stray.offsets().end()));
        }
        return new CheckpointedOffsets(files);
    }

    private SegmentRecovery recovery(Segment segment) {
        return new SegmentRecovery(
                segment, config.segments(), damaged -> damageMet.add(damage -> damage.note(segment, damaged)));
    }
}
