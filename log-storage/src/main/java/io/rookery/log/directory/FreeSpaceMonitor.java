package io.rookery.log.directory;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.DiskShortage;
import io.rookery.runtime.StripedCounter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the room on a directory's disk, in multiples of a reserve. Below two the directory counts as full, so that
 * other brokers take over while it can still write. Below one it takes no records: logs can then still be created, cut
 * and synced, and retention can make room. It stops counting as full at three.
 */
public final class FreeSpaceMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(FreeSpaceMonitor.class);
    private static final long MAX_RESERVE_BYTES = 128 << 20;
    private static final int SMALL_DISK_RESERVE_SHARE = 20;
    private static final long MEASURE_EVERY_MILLIS = 1000;
    private static final long WARN_EVERY_MILLIS = 60_000;
    private static final long WORKING_BYTES = 4 << 20;
    private static final int WORKING_FILES = 8;
    private static final long MIN_FULL_MILLIS = 5000;
    private static final String TEST_WRITE_FILE = ".free-space-trial";

    private final StorageContext context;
    private final Path directory;
    // Counted down between measurements, so that no rate of writes can outrun them.
    private final StripedCounter spare = new StripedCounter(MAX_RESERVE_BYTES);
    private volatile long nextMeasurementMillis;
    private volatile long reserve;
    private volatile boolean full;

    @GuardedBy("this")
    private long lastShortMillis;

    @GuardedBy("this")
    private boolean writeHasFailed;

    @GuardedBy("this")
    private long nextWarningMillis;

    FreeSpaceMonitor(StorageContext context, Path directory) {
        this.context = context;
        this.directory = directory;
        spare.set(Long.MAX_VALUE);
    }

    public void refresh() throws IOException {
        long nowMillis = context.clock().monotonicMillis();
        if (nowMillis >= nextMeasurementMillis) {
            nextMeasurementMillis = nowMillis + MEASURE_EVERY_MILLIS;
            measure();
        }
    }

    public boolean isFull() {
        return full;
    }

    /** For records that are appended. */
    public void take(int bytes) throws IOException {
        refresh();
        if (!full && spare.isBelow(reserve)) {
            measure();
        }
        spare.add(-bytes);
        if (spare.isBelow(-bytes)) {
            throw new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, fullMessage());
        }
    }

    /** For a copy that is dropped if it cannot be finished. Each attempt would otherwise move the leaders away. */
    public void takeForCopy(int bytes) throws IOException {
        measure();
        if (!full && spare.sum() - bytes < reserve) {
            throw new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, fullMessage());
        }
        take(bytes);
    }

    /** Slow. Called periodically: nothing else notices another program's files, or that there is room again. */
    void review() throws IOException {
        measure();
        if (mayHaveRoomAgain()) {
            if (needsTestWrite()) {
                tryWriting();
            }
            noteRoom();
        }
    }

    /** Fails as a change of a few small files would. */
    void probe() throws IOException {
        Disk.Space space = context.disk().space(directory);
        if (space.usableBytes() < Math.min(WORKING_BYTES, space.totalBytes() / SMALL_DISK_RESERVE_SHARE)) {
            throw new IOException(DiskShortage.SPACE.reason());
        }
        probeDescriptors();
    }

    /** Fails unless a few files can be open at once. */
    void probeDescriptors() throws IOException {
        holdFiles(WORKING_FILES);
    }

    /** Returns what to throw. */
    synchronized ApiException ranOutOf(DiskShortage shortage) {
        if (shortage != DiskShortage.DESCRIPTORS) {
            writeHasFailed = true;
            noteFull();
        }
        String message = shortage == DiskShortage.DESCRIPTORS
                ? "The broker has run out of file descriptors for " + directory
                        + ". Raise ulimit -n, or lower rookery.max.open.files or max.connections."
                : fullMessage();
        long nowMillis = context.clock().monotonicMillis();
        if (nowMillis >= nextWarningMillis) {
            nextWarningMillis = nowMillis + WARN_EVERY_MILLIS;
            LOG.warn("{}", message);
        }
        return new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, message);
    }

    private void holdFiles(int count) throws IOException {
        DiskFile held = context.disk().open(directory.resolve(MetaProperties.NAME));
        try (held) {
            if (count > 1) {
                holdFiles(count - 1);
            }
        }
    }

    private synchronized void measure() throws IOException {
        Disk.Space space = context.disk().space(directory);
        reserve = Math.min(MAX_RESERVE_BYTES, space.totalBytes() / SMALL_DISK_RESERVE_SHARE);
        long left = space.usableBytes() - reserve;
        spare.set(left);
        if (left < reserve) {
            noteFull();
        }
    }

    @GuardedBy("this")
    private void noteFull() {
        lastShortMillis = context.clock().monotonicMillis();
        if (!full) {
            full = true;
            LOG.warn(
                    "Log directory {} is nearly full, so other replicas take over where they can. It takes part again once"
                            + " {} MiB are free. Free some space, or lower the topics' retention.",
                    directory,
                    Math.max(1, (3 * reserve) >> 20));
        }
    }

    private synchronized boolean mayHaveRoomAgain() {
        return full
                && spare.sum() >= 2 * reserve
                && context.clock().monotonicMillis() - lastShortMillis >= MIN_FULL_MILLIS;
    }

    private synchronized boolean needsTestWrite() {
        return writeHasFailed;
    }

    /** A quota or a lack of inodes does not show in the free bytes. */
    private void tryWriting() throws IOException {
        Path path = directory.resolve(TEST_WRITE_FILE);
        try (DiskFile file = context.disk().create(path)) {
            file.write(ByteBuffer.allocate((int) Math.min(WORKING_BYTES, reserve)), 0);
        } finally {
            context.disk().delete(path);
        }
    }

    private synchronized void noteRoom() {
        if (mayHaveRoomAgain()) {
            full = false;
            writeHasFailed = false;
            LOG.info("Log directory {} has room again", directory);
        }
    }

    private String fullMessage() {
        return "Log directory " + directory
                + " is nearly full, and takes no records. Free some space, or lower the topics' retention.";
    }
}
