package io.rookery.log.segment;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.segment.SegmentFileName.Stage;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that is opened when it is needed, and stays open while anyone holds it. */
final class CachedFile {
    private static final Logger LOG = LoggerFactory.getLogger(CachedFile.class);

    private final FileCache cache;
    private volatile Path directory;
    private volatile SegmentFileName name;
    private volatile @Nullable DiskFile handle;
    private volatile boolean exists;
    private final AtomicLong changes = new AtomicLong();
    private volatile long syncedChanges;
    private volatile long changesAtCut;
    private volatile boolean lostWrite;
    private final Object syncLock = new Object();

    @GuardedBy("this")
    private int holders;

    @GuardedBy("this")
    private boolean used;

    @GuardedBy("this")
    private boolean retired;

    CachedFile(FileCache cache, Path directory, SegmentFileName name) {
        this.cache = cache;
        this.directory = directory;
        this.name = name;
    }

    Disk disk() {
        return cache.disk();
    }

    Path path() {
        return name.in(directory);
    }

    boolean exists() {
        return exists;
    }

    boolean isOpen() {
        return handle != null;
    }

    boolean isSynced() {
        return syncedChanges == changes.get();
    }

    /** Takes up the file that an earlier run left, if there is one, and returns its size. */
    int adopt() throws IOException {
        Optional<Disk.Status> status = disk().status(path());
        exists = status.isPresent();
        return (int) Math.min(Integer.MAX_VALUE, status.map(Disk.Status::size).orElse(0L));
    }

    void createIfMissing() throws IOException {
        if (!exists) {
            disk().create(path()).close();
            exists = true;
        }
    }

    /** Each call must be matched by a {@link #release}. */
    DiskFile acquire() throws IOException {
        DiskFile file;
        synchronized (this) {
            if (retired) {
                throw new ClosedChannelException();
            }
            used = true;
            file = handle;
            if (file != null) {
                holders++;
                return file;
            }
            file = disk().open(path());
            handle = file;
            holders++;
        }
        cache.admit(this);
        return file;
    }

    void release() {
        synchronized (this) {
            holders--;
            if (!retired || holders > 0) {
                return;
            }
        }
        cache.closeLater(this);
    }

    void read(ByteBuffer target, long position) throws IOException {
        DiskFile file = acquire();
        try {
            file.read(target, position);
        } finally {
            release();
        }
    }

    void write(ByteBuffer source, long position) throws IOException {
        DiskFile file = acquire();
        try {
            file.write(source, position);
            changes.incrementAndGet();
        } finally {
            release();
        }
    }

    void resize(long size) throws IOException {
        DiskFile file = acquire();
        try {
            file.resize(size);
            changes.incrementAndGet();
        } finally {
            release();
        }
    }

    /** For what a killed process wrote: it may still be in the page cache alone, cuts included. */
    void assumeUnsynced() {
        if (exists) {
            changesAtCut = changes.incrementAndGet();
        }
    }

    /** Shortens the file, where later writes will take the place of what it held. */
    void cut(long size) throws IOException {
        resize(size);
        changesAtCut = changes.get();
    }

    void syncCut() throws IOException {
        if (syncedChanges < changesAtCut) {
            sync();
        }
    }

    void sync() throws IOException {
        requireNoLostWrite();
        long covered = changes.get();
        if (syncedChanges >= covered) {
            return;
        }
        DiskFile file = acquire();
        try {
            syncThrough(file, covered);
        } finally {
            release();
        }
    }

    void relocate(Path renamedDirectory) {
        directory = renamedDirectory;
    }

    synchronized void moveTo(Stage stage) throws IOException {
        if (exists) {
            disk().rename(path(), name.at(stage).in(directory));
        }
        name = name.at(stage);
    }

    /** Renames the file into another directory, after which it is no longer this one. */
    synchronized void giveTo(Path otherDirectory) throws IOException {
        disk().rename(path(), name.in(otherDirectory));
        exists = false;
    }

    /** Refuses new holders, because another file may take this name, and closes once the present ones are done. */
    void retire() {
        synchronized (this) {
            retired = true;
            if (holders > 0 || handle == null) {
                return;
            }
        }
        cache.close(this);
    }

    /** Whether nobody has used it since the last call. */
    synchronized boolean isIdle() {
        boolean idle = holders == 0 && !used;
        used = false;
        return idle;
    }

    /** A sync through a later descriptor need not report that a write through this one has failed, so a dirty file stays open. */
    synchronized boolean closeIfSynced() {
        boolean closes = holders == 0 && (handle == null || isSynced() || lostWrite);
        if (closes) {
            close();
        }
        return closes;
    }

    /** Syncs the file if it is open. Nobody waits for the outcome, so a failure also fails every later sync. */
    void syncBeforeClosing() throws IOException {
        DiskFile file;
        synchronized (this) {
            file = handle;
            if (file == null || retired) {
                return;
            }
            holders++;
        }
        try {
            syncThrough(file, changes.get());
        } finally {
            release();
        }
    }

    // One at a time: of two syncs through one descriptor, only one hears of a failed write.
    private void syncThrough(DiskFile file, long covered) throws IOException {
        synchronized (syncLock) {
            requireNoLostWrite();
            try {
                file.sync();
            } catch (IOException failure) {
                lostWrite = true;
                throw failure;
            }
        }
        synchronized (this) {
            syncedChanges = Math.max(syncedChanges, covered);
        }
    }

    private void requireNoLostWrite() throws IOException {
        if (lostWrite) {
            throw new IOException("An earlier write to " + path() + " has failed");
        }
    }

    synchronized void close() {
        DiskFile file = handle;
        handle = null;
        if (file != null) {
            closeQuietly(file);
        }
    }

    /** For any descriptor of this file. */
    void closeQuietly(DiskFile file) {
        try {
            file.close();
        } catch (IOException failure) {
            // Durability rests on the sync, which reports a failed write itself.
            LOG.warn("Could not close {}: {}", path(), failure.toString());
        }
    }
}
