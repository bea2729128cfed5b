package io.rookery.log;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.Shortage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses appends and compaction before a directory's disk is full. With a reserve left, logs can still be created, cut and synced, and
 * retention can make room.
 */
final class FreeSpace {
    private static final Logger LOG = LoggerFactory.getLogger(FreeSpace.class);
    private static final long MAX_RESERVE_BYTES = 128 << 20;
    private static final int SMALL_DISK_RESERVE_SHARE = 20;
    private static final long MEASURE_EVERY_MILLIS = 1000;
    private static final long WARN_EVERY_MILLIS = 60_000;
    private static final long WORKING_BYTES = 4 << 20;
    private static final int WORKING_FILES = 8;

    private final Services services;
    private final Path directory;
    // Counted down between measurements, so that no rate of writes can outrun them.
    private final AtomicLong spare = new AtomicLong(Long.MAX_VALUE);
    private volatile long nextMeasurementMillis;
    private boolean wasFull;
    private long nextWarningMillis;

    FreeSpace(Services services, Path directory) {
        this.services = services;
        this.directory = directory;
    }

    void refresh() throws IOException {
        long nowMillis = services.clock().monotonicMillis();
        if (nowMillis >= nextMeasurementMillis) {
            nextMeasurementMillis = nowMillis + MEASURE_EVERY_MILLIS;
            measure();
        }
    }

    void take(int bytes) throws IOException {
        refresh();
        if (spare.getAndAdd(-bytes) < 0) {
            throw new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, complaint());
        }
    }

    /** Fails as a change of a few small files would. */
    void probe() throws IOException {
        Disk.Space space = services.disk().space(directory);
        if (space.usableBytes() < Math.min(WORKING_BYTES, space.totalBytes() / SMALL_DISK_RESERVE_SHARE)) {
            throw new IOException(Shortage.SPACE.reason());
        }
        probeDescriptors();
    }

    /** Fails unless a few files can be open at once. */
    void probeDescriptors() throws IOException {
        holdFiles(WORKING_FILES);
    }

    /** Returns what to throw. */
    synchronized ApiException ranOutOf(Shortage shortage) {
        String complaint = shortage == Shortage.DESCRIPTORS
                ? "The broker has run out of file descriptors for " + directory
                        + ". Raise ulimit -n, or lower rookery.max.open.files or max.connections."
                : complaint();
        long nowMillis = services.clock().monotonicMillis();
        if (nowMillis >= nextWarningMillis) {
            nextWarningMillis = nowMillis + WARN_EVERY_MILLIS;
            LOG.warn("{}", complaint);
        }
        return new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, complaint);
    }

    private void holdFiles(int count) throws IOException {
        DiskFile held = services.disk().open(directory.resolve(MetaProperties.NAME));
        try (held) {
            if (count > 1) {
                holdFiles(count - 1);
            }
        }
    }

    private synchronized void measure() throws IOException {
        Disk.Space space = services.disk().space(directory);
        long left = space.usableBytes() - Math.min(MAX_RESERVE_BYTES, space.totalBytes() / SMALL_DISK_RESERVE_SHARE);
        spare.set(left);
        if (left < 0 && !wasFull) {
            LOG.warn("{}", complaint());
        } else if (left >= 0 && wasFull) {
            LOG.info("Log directory {} has room again", directory);
        }
        wasFull = left < 0;
    }

    private String complaint() {
        return "Log directory " + directory
                + " is nearly full, and takes no records. Free some space, or lower the topics' retention.";
    }
}
