package io.rookery.log.local;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.LogConfig;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.producer.ProducerIdCount;
import io.rookery.log.segment.DiskTask;
import io.rookery.log.segment.FileCache;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Scheduler;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What every part of one log depends on: its partition, its settings, its place on the disk and whether it is still
 * open. It also holds the two locks for slow work, which the package's description puts in order.
 */
public final class LogContext {
    private final Object maintenanceLock = new Object();
    private final Object rollLock = new Object();
    private final TopicPartition partition;
    private final StorageContext storage;
    private final boolean isFuture;

    // These change when the log moves, under both locks.
    private volatile DirectoryLogs home;
    private volatile Path path;

    private volatile LogConfig config;
    private volatile boolean closed;

    public LogContext(TopicPartition partition, DirectoryLogs home, Path path, LogConfig config) {
        this.partition = partition;
        this.home = home;
        this.path = path;
        this.config = config;
        storage = home.directory().context();
        isFuture = !path.equals(home.directory().pathOf(partition));
    }

    TopicPartition partition() {
        return partition;
    }

    /** Whether it is the copy of a log that is moving to its directory. */
    public boolean isFuture() {
        return isFuture;
    }

    public DirectoryLogs home() {
        return home;
    }

    LogDirectory directory() {
        return home.directory();
    }

    public Path path() {
        return path;
    }

    LogConfig config() {
        return config;
    }

    public Disk disk() {
        return storage.disk();
    }

    public Clock clock() {
        return storage.clock();
    }

    public FileCache files() {
        return storage.files();
    }

    Scheduler scheduler() {
        return storage.scheduler();
    }

    ProducerIdCount producerIds() {
        return storage.producerIds();
    }

    Object maintenanceLock() {
        return maintenanceLock;
    }

    Object rollLock() {
        return rollLock;
    }

    void configure(LogConfig next) {
        config = next;
    }

    /** From here on, a failure is that of the new directory. */
    @GuardedBy("rollLock()")
    void moveTo(DirectoryLogs target) {
        home = target;
    }

    @GuardedBy("rollLock()")
    void onRenamed(Path renamed) {
        path = renamed;
    }

    void markClosed() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    public boolean isUsable() {
        return !closed && directory().isOnline();
    }

    public void requireUsable() {
        if (!directory().isOnline()) {
            throw directory().offline();
        }
        if (closed) {
            throw new ApiException(
                    ErrorCode.NOT_LEADER_OR_FOLLOWER, "This broker has closed its log of " + partition + ".");
        }
    }

    /** Runs a task under the maintenance lock. A failure takes the directory offline. */
    public void maintain(DiskTask task) {
        synchronized (maintenanceLock) {
            requireUsable();
            try {
                task.run();
            } catch (IOException failure) {
                throw directory().fail(failure);
            }
        }
    }

    /** As {@link #maintain}, for a task that can be run again, so that a shortage only refuses it. */
    public void attempt(DiskTask task) {
        maintain(() -> directory().attempt(task));
    }

    /** As {@link #attempt}, for work that nobody waits for. A failure is reported by the directory. */
    public void maintainIfUsable(DiskTask task) {
        synchronized (maintenanceLock) {
            try {
                if (isUsable()) {
                    task.run();
                }
            } catch (IOException failure) {
                directory().refuse(failure);
            } catch (ApiException refusal) {
                // The directory has reported a shortage, or another thread has taken it offline meanwhile.
                if (refusal.code() != ErrorCode.KAFKA_STORAGE_ERROR
                        && directory().isOnline()) {
                    throw refusal;
                }
            }
        }
    }
}
