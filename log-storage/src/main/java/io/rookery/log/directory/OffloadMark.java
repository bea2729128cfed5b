package io.rookery.log.directory;

import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.file.Path;

/**
 * An empty file, which says that a log may start below its first segment. Without it, a load takes such a start offset
 * for an outdated one. The topic's settings could not tell, since they may be lost.
 */
public final class OffloadMark {
    public static final String NAME = "rookery-offloaded";

    private OffloadMark() {}

    /** The caller syncs the directory. */
    public static void write(Disk disk, Path directory) throws IOException {
        try (DiskFile file = disk.create(directory.resolve(NAME))) {
            file.sync();
        }
    }

    public static void delete(Disk disk, Path directory) throws IOException {
        disk.delete(directory.resolve(NAME));
    }
}
