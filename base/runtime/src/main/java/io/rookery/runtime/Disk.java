package io.rookery.runtime;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The only way to files. A new, renamed or deleted name survives a power failure once its directory is synced. */
public interface Disk {
    /** What a path names. */
    record Status(boolean isDirectory, long size, long modifiedMillis) {}

    /** The size of a file system, and how much of it this process can still fill. */
    record Space(long totalBytes, long usableBytes) {}

    /** Opens a file for reading and writing; a missing one is a {@link java.nio.file.NoSuchFileException}. */
    DiskFile open(Path file) throws IOException;

    /**
     * Opens a file for reading from the device itself, so that the page cache neither answers nor fills. Where the file
     * system cannot do that, it reads as any other. One thread at a time may use it.
     */
    DiskFile openUncached(Path file) throws IOException;

    /** Opens a file, which is created or emptied. */
    DiskFile create(Path file) throws IOException;

    /** Creates a file that only this user can read or write. It must not exist. */
    DiskFile createPrivate(Path file) throws IOException;

    Optional<Status> status(Path path) throws IOException;

    void setModifiedMillis(Path file, long wallMillis) throws IOException;

    Space space(Path directory) throws IOException;

    /** The names in a directory, sorted. */
    List<String> list(Path directory) throws IOException;

    /** Creates the directory and its parents, as far as they are missing. */
    void createDirectories(Path directory) throws IOException;

    /** Renames in one step, replacing a file at the target. Files that are open stay usable. */
    void rename(Path source, Path target) throws IOException;

    /** Deletes a file or an empty directory, if it exists. A file that is open stays usable. */
    void delete(Path path) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Locks a file, creating it if need be, until the result is closed or the process ends; empty if it is taken. */
    Optional<Closeable> tryLock(Path file) throws IOException;

    /** Brings a stretch of a file into the page cache, so that sending it will not wait for the device. */
    void prefetch(DiskFile file, long position, int length) throws IOException;

    /** The whole of a small file; empty if it is missing. */
    default Optional<byte[]> readAll(Path path) throws IOException {
        if (status(path).isEmpty()) {
            return Optional.empty();
        }
        try (DiskFile file = open(path)) {
            byte[] content = new byte[Math.toIntExact(file.size())];
            file.read(ByteBuffer.wrap(content), 0);
            return Optional.of(content);
        }
    }

    /** Writes a small file so that a crash leaves the old content or the new. The caller syncs the directory. */
    default void replace(Path path, byte[] content) throws IOException {
        fill(create(temporary(path)), content);
        rename(temporary(path), path);
    }

    /** As {@link #replace}, for a file that only this user may read. */
    default void replacePrivate(Path path, byte[] content) throws IOException {
        delete(temporary(path));
        fill(createPrivate(temporary(path)), content);
        rename(temporary(path), path);
    }

    private static Path temporary(Path path) {
        return path.resolveSibling(path.getFileName() + ".tmp");
    }

    private static void fill(DiskFile file, byte[] content) throws IOException {
        try (file) {
            file.write(ByteBuffer.wrap(content), 0);
            file.sync();
        }
    }
}
