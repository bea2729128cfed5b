package io.rookery.log.segment;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Scheduler;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/**
 * Bounds the open files. A file that was used since it was last looked at gets a second chance, and one with unsynced
 * writes is synced before it is closed.
 */
public final class FileCache {
    // While most files are in use, a full round would free none and hold up every other open.
    private static final int MAX_LOOKS = 64;
    private static final int CAPACITY_PER_CLOSING_FILE = 16;

    private final Disk disk;
    private final Executor workers;
    private final Executor syncLane;
    private final int capacity;

    @GuardedBy("this")
    private final Set<CachedFile> open = new LinkedHashSet<>();

    @GuardedBy("this")
    private final Set<CachedFile> closing = new LinkedHashSet<>();

    private volatile BiConsumer<Path, IOException> onLostWrite = (file, failure) -> {};

    /** Files that are in use, and a few that wait for their sync, stay open even beyond the capacity. */
    public FileCache(Disk disk, Scheduler scheduler, int capacity) {
        this.disk = disk;
        this.workers = scheduler.diskWorkers();
        this.syncLane = scheduler.lane("log-close");
        this.capacity = capacity;
    }

    /** The listener hears of each file whose sync fails when it is closed. */
    public void onLostWrite(BiConsumer<Path, IOException> listener) {
        onLostWrite = listener;
    }

    /** Closes the files that have not been used since the last call. */
    public synchronized void closeIdle() {
        for (CachedFile file : List.copyOf(open)) {
            if (file.isIdle()) {
                open.remove(file);
                if (!file.closeIfSynced()) {
                    closeInBackground(file);
                }
            }
        }
    }

    public synchronized void closeAll() {
        open.forEach(CachedFile::close);
        closing.forEach(CachedFile::close);
        open.clear();
        closing.clear();
    }

    Disk disk() {
        return disk;
    }

    /** When the syncs fall behind, whoever opens a file waits for one, or descriptors would run out. */
    void admit(CachedFile file) {
        makeRoomFor(file).ifPresent(this::syncAndClose);
    }

    /** The last close of a deleted file frees its blocks, which is too slow for the event loop that released it. */
    void closeLater(CachedFile file) {
        workers.execute(() -> close(file));
    }

    void close(CachedFile file) {
        file.close();
        synchronized (this) {
            open.remove(file);
        }
    }

    /** Returns a file that the caller must sync and close. */
    private synchronized Optional<CachedFile> makeRoomFor(CachedFile file) {
        open.add(file);
        for (int looks = MAX_LOOKS; looks > 0 && open.size() > capacity; looks--) {
            CachedFile oldest = open.iterator().next();
            open.remove(oldest);
            if (!oldest.isIdle()) {
                open.add(oldest);
            } else if (!oldest.closeIfSynced()) {
                if (closing.size() >= capacity / CAPACITY_PER_CLOSING_FILE) {
                    closing.add(oldest);
                    return Optional.of(oldest);
                }
                closeInBackground(oldest);
            }
        }
        return Optional.empty();
    }

    @GuardedBy("this")
    private void closeInBackground(CachedFile file) {
        closing.add(file);
        syncLane.execute(() -> syncAndClose(file));
    }

    private void syncAndClose(CachedFile file) {
        try {
            file.syncBeforeClosing();
        } catch (IOException failure) {
            onLostWrite.accept(file.path(), failure);
        }
        synchronized (this) {
            if (closing.remove(file) && !file.closeIfSynced()) {
                open.add(file);
            }
        }
    }
}
