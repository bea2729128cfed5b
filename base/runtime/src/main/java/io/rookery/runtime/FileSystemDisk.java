package io.rookery.runtime;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The machine's files. */
public final class FileSystemDisk implements Disk {
    private final Path nullDevice = ProcessBuilder.Redirect.DISCARD.file().toPath();

    private final AtomicReference<@Nullable ByteBuffer> spareDirectBuffer = new AtomicReference<>();

    @Override
    public DiskFile open(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(file, READ, WRITE));
    }

    @Override
    public DiskFile openUncached(Path file) throws IOException {
        return DirectFile.open(file, spareDirectBuffer);
    }

    @Override
    public DiskFile create(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(file, READ, WRITE, CREATE, TRUNCATE_EXISTING));
    }

    @Override
    public DiskFile createPrivate(Path file) throws IOException {
        return new ChannelFile(FileChannel.open(
                file,
                Set.of(READ, WRITE, StandardOpenOption.CREATE_NEW),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))));
    }

    @Override
    public Optional<Status> status(Path path) throws IOException {
        try {
            BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
            return Optional.of(new Status(
                    found.isDirectory(), found.size(), found.lastModifiedTime().toMillis()));
        } catch (NoSuchFileException missing) {
            return Optional.empty();
        }
    }

    @Override
    public void setModifiedMillis(Path file, long wallMillis) throws IOException {
        Files.setLastModifiedTime(file, FileTime.fromMillis(wallMillis));
    }

    /** Unlike {@link #open}, it needs no right to write: key stores are often mounted without one. */
    @Override
    public Optional<byte[]> readAll(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, READ)) {
            return Optional.of(Channels.newInputStream(channel).readNBytes(Math.toIntExact(channel.size())));
        } catch (NoSuchFileException missing) {
            return Optional.empty();
        }
    }

    @Override
    public Space space(Path directory) throws IOException {
        // A FileStore is found through the table of mounts, and reading that takes a descriptor.
        File store = directory.toRealPath().toFile();
        return new Space(saturated(store.getTotalSpace()), saturated(store.getUsableSpace()));
    }

    /** An elastic file system can report more bytes than a long holds. */
    private static long saturated(long bytes) {
        return bytes < 0 ? Long.MAX_VALUE : bytes;
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        try (DirectoryStream<Path> paths = Files.newDirectoryStream(directory)) {
            List<String> names = new ArrayList<>();
            paths.forEach(path -> names.add(path.getFileName().toString()));
            names.sort(Comparator.naturalOrder());
            return List.copyOf(names);
        } catch (DirectoryIteratorException partWay) {
            throw partWay.getCause();
        }
    }

    @Override
    public void createDirectories(Path directory) throws IOException {
        // Before Java 19, createDirectories refuses a symbolic link to a directory.
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path path) throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory, READ)) {
            ChannelFile.sync(channel, true);
        }
    }

    @Override
    public Optional<Closeable> tryLock(Path file) throws IOException {
        // POSIX drops a process's lock when any of its descriptors for the file is closed, so a rival in this JVM must
        // be turned away before it opens the file. The JVM refuses locks that overlap, even shared ones: a shared lock
        // on one byte of the directory stands for the name here, and hinders no other process.
        FileChannel claim = FileChannel.open(file.toAbsolutePath().getParent(), READ);
        long place = Integer.toUnsignedLong(file.getFileName().toString().hashCode());
        if (!lockOrClose(claim, place, 1, true)) {
            return Optional.empty();
        }
        boolean locked = false;
        try {
            FileChannel channel = FileChannel.open(file, WRITE, CREATE);
            locked = lockOrClose(channel, 0, Long.MAX_VALUE, false);
            return locked ? Optional.of(() -> unlock(channel, claim)) : Optional.empty();
        } finally {
            if (!locked) {
                claim.close();
            }
        }
    }

    private static boolean lockOrClose(FileChannel channel, long position, long size, boolean shared)
            throws IOException {
        boolean locked = false;
        try {
            locked = channel.tryLock(position, size, shared) != null;
            return locked;
        } catch (OverlappingFileLockException heldInThisProcess) {
            return false;
        } finally {
            if (!locked) {
                channel.close();
            }
        }
    }

    private static void unlock(FileChannel channel, FileChannel claim) throws IOException {
        try (claim) {
            channel.close();
        }
    }

    @Override
    public void prefetch(DiskFile file, long position, int length) throws IOException {
        // Sending to the null device loads the pages without copying them.
        FileChannel source = file.channel().orElseThrow();
        try (FileChannel sink = FileChannel.open(nullDevice, WRITE)) {
            long done = 0;
            while (done < length) {
                long sent = source.transferTo(position + done, length - done, sink);
                if (sent <= 0) {
                    throw new EOFException("The file ends at byte " + (position + done));
                }
                done += sent;
            }
        }
    }
}
