package io.rookery.log.segment;

import io.rookery.runtime.Disk;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;

/** Bounds the open files. A file that was used since it was last looked at gets a second chance. */
public final class FileCache {
    // While most files are in use, a full round would free none and hold up every other open.
    private static final int MAX_LOOKS = 64;

    private final Disk disk;
    private final Executor workers;
    private final int capacity;
    private final Set<CachedFile> open = new LinkedHashSet<>();

    /** Files that are in use stay open even beyond the capacity. */
    public FileCache(Disk disk, Executor workers, int capacity) {
        this.disk = disk;
        this.workers = workers;
        this.capacity = capacity;
    }

    /** Closes the files that have not been used since the last call. */
    public synchronized void closeIdle() {
        open.removeIf(CachedFile::closeIfIdle);
    }

    public synchronized void closeAll() {
        open.forEach(CachedFile::close);
        open.clear();
    }

    Disk disk() {
        return disk;
    }

    synchronized void admit(CachedFile file) {
        open.add(file);
        for (int looks = MAX_LOOKS; looks > 0 && open.size() > capacity; looks--) {
            CachedFile oldest = open.iterator().next();
            open.remove(oldest);
            if (!oldest.closeIfIdle()) {
                open.add(oldest);
            }
        }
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
}
