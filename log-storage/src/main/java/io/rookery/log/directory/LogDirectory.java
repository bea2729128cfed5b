package io.rookery.log.directory;

import io.rookery.log.checkpoint.CheckpointWriter;
import io.rookery.log.checkpoint.CheckpointedLog;
import io.rookery.log.checkpoint.CleanShutdownFile;
import io.rookery.log.checkpoint.OffsetCheckpoint;
import io.rookery.log.segment.DiskTask;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentConfig;
import io.rookery.log.segment.SegmentFileName;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.DiskShortage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of {@code log.dirs} while the broker runs. Its first I/O failure takes it offline until a restart, unless that is a
 * {@link DiskShortage} in work that can be done again.
 */
public final class LogDirectory {

    public static final long RETRY_MILLIS = 1000;

    private static final Logger LOG = LoggerFactory.getLogger(LogDirectory.class);

    private final Path path;
    private final StorageContext context;
    private final Runnable onFailure;
    private final Executor background;
    private final CheckpointWriter checkpoints;
    private final AsyncDeleter deleter;
    private final FreeSpaceMonitor freeSpace;
    private final AtomicBoolean online = new AtomicBoolean(true);
    private final AtomicBoolean namesUnsynced = new AtomicBoolean();
    private volatile boolean closed;
    private volatile boolean stopping;
    private volatile boolean leftUnsynced;

    public LogDirectory(
            Path path,
            StorageContext context,
            Map<TopicPartition, ? extends CheckpointedLog> logs,
            Runnable onFailure) {
        this.path = path;
        this.context = context;
        this.onFailure = onFailure;
        background = context.scheduler().lane("log-flush");
        checkpoints = new CheckpointWriter(context.disk(), path, logs);
        deleter = new AsyncDeleter(this, context.disk());
        freeSpace = new FreeSpaceMonitor(context, path);
    }

    public Path path() {
        return path;
    }

    public Path pathOf(TopicPartition partition) {
        return path.resolve(partition.toString());
    }

    public StorageContext context() {
        return context;
    }

    /** Syncs and deletions queue here, so that a slow device ties up one thread and not the shared pool. */
    public Executor background() {
        return background;
    }

    public CheckpointWriter checkpoints() {
        return checkpoints;
    }

    public FreeSpaceMonitor freeSpace() {
        return freeSpace;
    }

    public AsyncDeleter deleter() {
        return deleter;
    }

    /** Refuses a partition whose directory's name is taken by something that is not its log. */
    public void requireFree(TopicPartition partition) {
        attempt(() -> {
            if (context.disk().status(pathOf(partition)).isPresent()) {
                String reason =
                        "Cannot create %s, as that exists already. If the file system ignores case, another topic's name differs only in case: delete topic %s and choose another name. Otherwise move the directory away, or restart the broker to load it."
                                .formatted(pathOf(partition), partition.topic());
                LOG.error("{}", reason);
                throw new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, reason);
            }
        });
    }

    public boolean isOnline() {
        return online.get();
    }

    public Segment createSegment(Path logPath, long baseOffset, SegmentConfig config) throws IOException {
        var segment = new Segment(context.files(), logPath, baseOffset, SegmentFileName.Stage.LIVE);
        try {
            return segment.create(config.preallocate() ? config.maxBytes() : 0);
        } catch (IOException failure) {
            withdraw(segment, logPath);
            throw failure;
        }
    }

    /** Removes a new segment that cannot be used. Once the log had grown past its name, a start would cut it there. */
    public void withdraw(Segment unused, Path logPath) {
        unused.retire();
        try {
            context.disk()
                    .delete(SegmentFileName.live(unused.baseOffset(), SegmentFileName.Kind.LOG)
                            .in(logPath));
        } catch (IOException failure) {
            throw fail(failure);
        }
    }

    public void onNamesChanged() {
        namesUnsynced.set(true);
    }

    /** Makes the names of the logs durable. A second caller waits for the first one's sync. */
    public synchronized void syncNames() throws IOException {
        if (namesUnsynced.getAndSet(false)) {
            try {
                context.disk().syncDirectory(path);
            } catch (IOException failure) {
                namesUnsynced.set(true);
                throw failure;
            }
        }
    }

    public void runIfOpen(DiskTask task) {
        try {
            if (isOnline() && !closed) {
                task.run();
            }
        } catch (IOException failure) {
            fail(failure);
        }
    }

    /** As {@link #runIfOpen}, for a task that can be run again. Returns false if a shortage has stopped it. */
    public boolean tryIfOpen(DiskTask task) {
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
    public void attempt(DiskTask task) {
        try {
            task.run();
        } catch (IOException failure) {
            throw refuse(failure);
        }
    }

    /** For renames that must not stop halfway. A shortage can refuse them at the outset; later, it is a failure. */
    public void runThrough(DiskTask task) throws IOException {
        freeSpace.probeDescriptors();
        runIfOpen(task);
    }

    /** Refuses work that could not be left half done, unless there are space and descriptors for it. */
    public void requireRoom() {
        attempt(freeSpace::probe);
    }

    /** Refuses to let a log grow or roll while the stored offsets could vouch for what it would then hold. */
    public void requireCheckpoints() {
        if (checkpoints.areOverdue()) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR,
                    "Log directory " + path + " takes no records until it can write its checkpoints. Free some space.");
        }
    }

    /** Slow. Notices a disk that has filled or has room again. */
    public void reviewSpace() {
        tryIfOpen(() -> {
            checkpoints.writeIfOverdue();
            freeSpace.review();
        });
    }

    public void beginStop() {
        stopping = true;
    }

    /** For a log that could not be made durable as it closed. At a stop, a shortage costs only the clean shutdown file. */
    public void onFailedClose(IOException failure) {
        if (stopping && DiskShortage.behind(failure).isPresent()) {
            leftUnsynced = true;
        } else {
            fail(failure);
        }
    }

    /** The logs must be closed. A directory that failed or lacks room gets no such file, so its next start recovers. */
    public void close(CleanShutdownFile cleanShutdown, DiskTask writeLastFetches) {
        boolean written = !leftUnsynced
                && tryIfOpen(() -> {
                    checkpoints.writeChanged(List.of(OffsetCheckpoint.values()));
                    writeLastFetches.run();
                    syncNames();
                    cleanShutdown.write(context.disk(), path);
                });
        if (!written) {
            LOG.warn("Log directory {} lacks the room to stop cleanly. The next start checks its logs.", path);
        }
        closed = true;
    }

    /** Closes without the checkpoints and the mark of a clean stop. */
    public void abandon() {
        closed = true;
    }

    /** Goes offline, and returns what to throw. A retry is no cure: after a failed sync it may succeed and lie. */
    public ApiException fail(IOException failure) {
        if (online.compareAndSet(true, false)) {
            LOG.error(
                    "Log directory {} is offline: {}. Mend the disk, then restart the broker.",
                    path,
                    failure.toString());
            onFailure.run();
        }
        return offline();
    }

    /** As {@link #fail}, but it stays online through a shortage. Only for work that has left everything in order. */
    public ApiException refuse(IOException failure) {
        return DiskShortage.behind(failure).map(freeSpace::ranOutOf).orElseGet(() -> fail(failure));
    }

    public ApiException offline() {
        return new ApiException(
                ErrorCode.KAFKA_STORAGE_ERROR, "Log directory " + path + " is offline after an I/O failure.");
    }
}
