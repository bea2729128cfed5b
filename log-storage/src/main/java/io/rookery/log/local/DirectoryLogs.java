package io.rookery.log.local;

import io.rookery.log.LogConfig;
import io.rookery.log.checkpoint.CleanShutdownFile;
import io.rookery.log.checkpoint.LeaderEpochs;
import io.rookery.log.directory.FutureLogName;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.log.producer.ProducerStateManager;
import io.rookery.log.producer.SnapshotFiles;
import io.rookery.log.segment.LogSegments;
import io.rookery.log.segment.Segment;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayStore;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The logs in one of {@code log.dirs}. Future logs are among them: a partition is never in one directory twice. */
public final class DirectoryLogs {
    private final Map<TopicPartition, LocalLog> logs = new ConcurrentHashMap<>();
    private final LogDirectory directory;
    private final StrayStore strays;
    private final LastFetchCheckpoint lastFetches;

    public DirectoryLogs(Path path, StorageContext context, Consumer<DirectoryLogs> onFailure) {
        directory = new LogDirectory(path, context, logs, () -> onFailure.accept(this));
        strays = new StrayStore(directory, context.disk());
        lastFetches = new LastFetchCheckpoint(this, context.disk());
    }

    public LogDirectory directory() {
        return directory;
    }

    public StrayStore strays() {
        return strays;
    }

    public LastFetchCheckpoint lastFetches() {
        return lastFetches;
    }

    public Collection<LocalLog> all() {
        return logs.values();
    }

    /** All but the future logs. */
    public List<LocalLog> current() {
        return logs.values().stream().filter(log -> !log.context().isFuture()).toList();
    }

    public void add(LocalLog log) {
        logs.put(log.partition(), log);
    }

    /** Syncs nothing: until its first flush, a log that a power failure takes held nothing that was promised. */
    public LocalLog create(TopicPartition partition, Uuid topicId, LogConfig config) throws IOException {
        directory.requireFree(partition);
        return create(partition, directory.pathOf(partition), topicId, config);
    }

    public LocalLog createFuture(TopicPartition partition, Uuid topicId, LogConfig config) throws IOException {
        directory.requireFree(partition);
        directory.checkpoints().settle(partition);
        String name = FutureLogName.of(partition, directory.context().clock().wallMillis());
        return create(partition, directory.path().resolve(name), topicId, config);
    }

    /** The log must be closed. */
    public void delete(LocalLog log) throws IOException {
        directory
                .deleter()
                .discard(
                        log.partition(),
                        log.context().path(),
                        log.config().fileDeleteDelayMillis(),
                        log.segments().bytes());
        forget(log.partition());
    }

    /** Makes it a stray log. It must be closed and durable. */
    public void setAside(LocalLog log) throws IOException {
        StrayLog.Offsets offsets = log.state().offsetsFrom(log.startOffset());
        strays.add(
                log.context().path(), strays.plan(log.partition(), log.topicId(), StrayLog.Cause.UNASSIGNED, offsets));
        forget(log.partition());
    }

    /** The logs must be closed. */
    public void close(CleanShutdownFile cleanShutdown) {
        directory.close(cleanShutdown, lastFetches::writeIfChanged);
    }

    void forget(TopicPartition partition) {
        logs.remove(partition);
        directory.checkpoints().onDeletion(partition);
    }

    private LocalLog create(TopicPartition partition, Path path, Uuid topicId, LogConfig config) throws IOException {
        Disk disk = directory.context().disk();
        Segment first;
        try {
            disk.createDirectories(path);
            directory.onNamesChanged();
            if (!topicId.isZero()) {
                TopicIdFile.write(disk, path, topicId);
            }
            first = directory.createSegment(path, 0, config.segments());
        } catch (IOException failure) {
            if (DiskShortage.behind(failure).isPresent() && disk.status(path).isPresent()) {
                directory.runIfOpen(() -> directory.deleter().discard(partition, path, 0));
            }
            throw failure;
        }
        var context = new LogContext(partition, this, path, config);
        var log = new LocalLog(
                context,
                new LogState(
                        context,
                        new LogSegments(List.of(first)),
                        LeaderEpochs.NONE,
                        new ProducerStateManager(),
                        /* startOffset= */ 0,
                        /* highWatermark= */ 0),
                new MetadataFiles(
                        context,
                        topicId,
                        /* storedEpochs= */ null,
                        new SnapshotFiles(disk, path),
                        /* isSynced= */ false),
                LogFlusher.Durability.NONE,
                CleaningState.neverCompacted());
        add(log);
        return log;
    }
}
