package io.rookery.log.directory;

import io.rookery.log.LogConfig;
import io.rookery.log.checkpoint.CheckpointWriter;
import io.rookery.log.checkpoint.CleanShutdownFile;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.local.LastFetchCheckpoint;
import io.rookery.log.local.LocalLog;
import io.rookery.log.local.LogFlusher;
import io.rookery.log.local.LogState;
import io.rookery.log.stray.StrayStore;
import io.rookery.log.segment.SegmentFileName;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Shortage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of {@code log.dirs} while the broker runs. Its first I/O failure takes it offline until a restart, unless that is a
 * {@link Shortage} in work that can be done again.
 */
final class LogDirectory {

    static final long RETRY_MILLIS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(LogDirectory.class);

    private final Path path;
    private final StorageContext services;
    private final Consumer<LogDirectory> onFailure;
    private final Executor background;
    private final Map<TopicPartition, LocalLog> logs = new ConcurrentHashMap<>();
    private final CheckpointWriter checkpoints;
    private final AsyncDeleter trash;
    private final StrayStore strays;
    private final LastFetchCheckpoint fetchTimes;
    private final FreeSpaceMonitor freeSpace;
    private final AtomicBoolean online = new AtomicBoolean(true);
    private final AtomicBoolean namesUnsynced = new AtomicBoolean();
    private volatile boolean closed;
    private volatile boolean stopping;
    private volatile boolean leftUnsynced;

    LogDirectory(Path path, StorageContext services, Consumer<LogDirectory> onFailure) {
        this.path = path;
        this.services = services;
        this.onFailure = onFailure;
        background = services.scheduler().lane("log-flush");
        checkpoints = new CheckpointWriter(services.disk(), path, logs);
        trash = new AsyncDeleter(this, services.disk());
        strays = new StrayStore(this, services.disk());
        fetchTimes = new LastFetchCheckpoint(this, services.disk());
        freeSpace = new FreeSpaceMonitor(services, path);
    }

    Path path() {
        return path;
    }

    Path pathOf(TopicPartition partition) {
        return path.resolve(partition.toString());
    }

    StorageContext services() {
        return services;
    }

    /** Syncs and deletions queue here, so that a slow device ties up one thread and not the shared pool. */
    Executor background() {
        return background;
    }

    /** Future logs are among them: a partition is never in one directory twice. */
    Map<TopicPartition, LocalLog> logs() {
        return logs;
    }

    List<LocalLog> currentLogs() {
        return logs.values().stream().filter(log -> !log.state.isFuture).toList();
    }

    CheckpointWriter checkpoints() {
        return checkpoints;
    }

    FreeSpaceMonitor freeSpace() {
        return freeSpace;
    }

    AsyncDeleter trash() {
        return trash;
    }

    StrayStore strays() {
        return strays;
    }

    LastFetchCheckpoint fetchTimes() {
        return fetchTimes;
    }

    /** Refuses a partition whose directory's name is taken by something that is not its log. */
    void requireFree(TopicPartition partition) {
        attempt(() -> {
            if (services.disk().status(pathOf(partition)).isPresent()) {
                String reason =
                        "Cannot create %s, as that exists already. If the file system ignores case, another topic's name differs only in case: delete topic %s and choose another name. Otherwise move the directory away, or restart the broker to load it."
                                .formatted(pathOf(partition), partition.topic());
                LOG.error("{}", reason);
                throw new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, reason);
            }
        });
    }

    boolean isOnline() {
        return online.get();
    }

    /** Syncs nothing: until its first flush, a log that a power failure takes held nothing that was promised. */
    LocalLog create(TopicPartition partition, Uuid topicId, LogConfig config) throws IOException {
        requireFree(partition);
        return create(partition, pathOf(partition), topicId, config);
    }

    LocalLog createFuture(TopicPartition partition, Uuid topicId, LogConfig config) throws IOException {
        requireFree(partition);
        checkpoints.settle(partition);
        return create(
                partition,
                path.resolve(FutureLogName.of(partition, services.clock().wallMillis())),
                topicId,
                config);
    }

    private LocalLog create(TopicPartition partition, Path logPath, Uuid topicId, LogConfig config) throws IOException {
        Segment first;
        try {
            services.disk().createDirectories(logPath);
            onNamesChanged();
            if (!topicId.isZero()) {
                TopicIdFile.write(services.disk(), logPath, topicId);
            }
            first = createSegment(logPath, 0, config.segments());
        } catch (IOException failure) {
            if (Shortage.behind(failure).isPresent()
                    && services.disk().status(logPath).isPresent()) {
                runIfOpen(() -> trash.discard(partition, logPath, 0));
            }
            throw failure;
        }
        var state = new LogState(partition, this, logPath, config, List.of(first));
        state.topicId = topicId;
        var log = new LocalLog(state, new LogFlusher(state, null, false));
        logs.put(partition, log);
        return log;
    }

    Segment createSegment(Path logPath, long baseOffset, SegmentConfig config) throws IOException {
        var segment = new Segment(services.files(), logPath, baseOffset, SegmentFileName.Stage.LIVE);
        try {
            return segment.create(config.preallocate() ? config.maxBytes() : 0);
        } catch (IOException failure) {
            withdraw(segment, logPath);
            throw failure;
        }
    }

    /** Removes a new segment that cannot be used. Once the log had grown past its name, a start would cut it there. */
    void withdraw(Segment unused, Path logPath) {
        unused.retire();
        try {
            services.disk()
                    .delete(SegmentFileName.live(unused.baseOffset(), SegmentFileName.Kind.LOG)
                            .in(logPath));
        } catch (IOException failure) {
            throw fail(failure);
        }
    }

    /** The log must be closed. */
    void delete(LocalLog log) throws IOException {
        trash.discard(log.partition(), log.state.path, log.state.config.fileDeleteDelayMillis());
        forget(log.partition());
    }

    void forget(TopicPartition partition) {
        logs.remove(partition);
        checkpoints.onDeletion(partition);
    }

    void onNamesChanged() {
        namesUnsynced.set(true);
    }

    /** Makes the names of the logs durable. A second caller waits for the first one's sync. */
    synchronized void syncNames() throws IOException {
        if (namesUnsynced.getAndSet(false)) {
            try {
                services.disk().syncDirectory(path);
            } catch (IOException failure) {
                namesUnsynced.set(true);
                throw failure;
            }
        }
    }

    void runIfOpen(LogState.Task task) {
        try {
            if (isOnline() && !closed) {
                task.run();
            }
        } catch (IOException failure) {
            fail(failure);
        }
    }

    /** As {@link #runIfOpen}, for a task that can be run again. Returns false if a shortage has stopped it. */
    boolean tryIfOpen(LogState.Task task) {
        try {
            if (isOnline() && !closed) {
                task.run();
            }
            return true;
        } catch (IOException failure) {
            refuse(failure);
            return !isOnline();
        }
    }

    /** Runs a task that can be run again, so that a shortage only refuses it. */
    void attempt(LogState.Task task) {
        try {
            task.run();
        } catch (IOException failure) {
            throw refuse(failure);
        }
    }

    /** For renames that must not stop halfway. A shortage can refuse them at the outset; later, it is a failure. */
    void runThrough(LogState.Task task) throws IOException {
        freeSpace.probeDescriptors();
        runIfOpen(task);
    }

    /** Refuses work that could not be left half done, unless there are space and descriptors for it. */
    void requireRoom() {
        attempt(freeSpace::probe);
    }

    /** Refuses to let a log grow or roll while the stored offsets could vouch for what it would then hold. */
    void requireCheckpoints() {
        if (checkpoints.areOverdue()) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR,
                    "Log directory " + path + " takes no records until it can write its checkpoints. Free some space.");
        }
    }

    /** Slow. Notices a disk that has filled or has room again. */
    void reviewSpace() {
        tryIfOpen(() -> {
            checkpoints.writeIfOverdue();
            freeSpace.review();
        });
    }

    void beginStop() {
        stopping = true;
    }

    /** For a log that could not be made durable as it closed. At a stop, a shortage costs only the clean marker. */
    void onFailedClose(IOException failure) {
        if (stopping && Shortage.behind(failure).isPresent()) {
            leftUnsynced = true;
        } else {
            fail(failure);
        }
    }

    /** The logs must be closed. A directory that failed or lacks room gets no marker, so its next start recovers. */
    void close(CleanShutdownFile marker) {
        boolean written = !leftUnsynced
                && tryIfOpen(() -> {
                    checkpoints.writeChanged(List.of(OffsetCheckpoint.values()));
                    fetchTimes.writeIfChanged();
                    syncNames();
                    marker.write(services.disk(), path);
                });
        if (!written) {
            LOG.warn("Log directory {} lacks the room to stop cleanly. The next start checks its logs.", path);
        }
        closed = true;
    }

    /** Closes without the checkpoints and the mark of a clean stop. */
    void abandon() {
        closed = true;
    }

    /** Goes offline, and returns what to throw. A retry is no cure: after a failed sync it may succeed and lie. */
    ApiException fail(IOException failure) {
        if (online.compareAndSet(true, false)) {
            LOG.error(
                    "Log directory {} is offline: {}. Mend the disk, then restart the broker.",
                    path,
                    failure.toString());
            onFailure.accept(this);
        }
        return offline();
    }

    /** As {@link #fail}, but it stays online through a shortage. Only for work that has left everything in order. */
    ApiException refuse(IOException failure) {
        return Shortage.behind(failure).map(freeSpace::ranOutOf).orElseGet(() -> fail(failure));
    }

    ApiException offline() {
        return new ApiException(
                ErrorCode.KAFKA_STORAGE_ERROR, "Log directory " + path + " is offline after an I/O failure.");
    }
}
