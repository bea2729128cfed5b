package io.rookery.log.directory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.segment.DiskTask;
import io.rookery.log.segment.Segment;
import io.rookery.log.segment.SegmentFileName;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Renames what a directory no longer needs, and removes it in the background. A start removes what is left over. */
public final class AsyncDeleter {
    public static final String LOG_SUFFIX = "-delete";

    public static final int MAX_NAME_LENGTH = 255;

    private final LogDirectory directory;
    private final Disk disk;
    private final AtomicLong pendingBytes = new AtomicLong();

    @GuardedBy("this")
    private long nextMark;

    AsyncDeleter(LogDirectory directory, Disk disk) {
        this.directory = directory;
        this.disk = disk;
    }

    /** The segment must already be out of reach of new reads. */
    public void discard(Segment segment, long delayMillis) throws IOException {
        segment.retire();
        List<Path> files = segment.moveTo(SegmentFileName.Stage.DELETED);
        later(delayMillis, () -> {
            for (Path file : files) {
                disk.delete(file);
            }
        });
    }

    /** The log must be closed. */
    public void discard(TopicPartition partition, Path path, long delayMillis) throws IOException {
        Path renamed = mark(partition, path);
        later(0, directory::syncNames);
        removeLater(renamed, delayMillis);
    }

    /** The same, for a log whose bytes count as pending until its delay is over. */
    public void discard(TopicPartition partition, Path path, long delayMillis, long bytes) throws IOException {
        discard(partition, path, delayMillis);
        pendingBytes.addAndGet(bytes);
        later(delayMillis, () -> pendingBytes.addAndGet(-bytes));
    }

    /** The room that deleted logs are about to give up. */
    public long pendingBytes() {
        return pendingBytes.get();
    }

    /** Gives a log's directory a name under which a start would remove it, and returns that. */
    public synchronized Path mark(TopicPartition partition, Path source) throws IOException {
        Path target;
        do {
            String suffix = "-%d.%016x%016x%s"
                    .formatted(
                            partition.partition(), directory.context().clock().wallMillis(), nextMark++, LOG_SUFFIX);
            String topic = partition.topic();
            target = source.resolveSibling(
                    topic.substring(0, Math.min(topic.length(), MAX_NAME_LENGTH - suffix.length())) + suffix);
        } while (disk.status(target).isPresent());
        disk.rename(source, target);
        directory.onNamesChanged();
        return target;
    }

    public void removeLater(Path renamedLog, long delayMillis) {
        later(delayMillis, () -> {
            // Were the rename lost, a log with half its files would come back.
            directory.syncNames();
            remove(renamedLog);
        });
    }

    private void remove(Path path) throws IOException {
        if (disk.status(path).filter(Disk.Status::isDirectory).isPresent()) {
            for (String name : disk.list(path)) {
                disk.delete(path.resolve(name));
            }
        }
        disk.delete(path);
    }

    private void later(long delayMillis, DiskTask task) {
        Runnable submit = () -> directory.background().execute(() -> {
            if (!directory.tryIfOpen(task)) {
                later(LogDirectory.RETRY_MILLIS, task);
            }
        });
        if (delayMillis <= 0) {
            submit.run();
        } else {
            directory.context().scheduler().after(delayMillis, submit);
        }
    }
}
