package io.rookery.runtime;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiPredicate;

/** One machine's files, in memory. It can lose power, and fail the operations that a test chooses. */
public final class MemoryDisk implements Disk {
    /** What a test can count or fail. */
    public enum Operation {
        OPEN,
        CREATE,
        STATUS,
        LIST,
        READ,
        WRITE,
        RESIZE,
        SYNC,
        RENAME,
        DELETE
    }

    public static final long TOTAL_BYTES = 1L << 40;

    private final Clock clock;
    private final MemoryNode.Directory root = new MemoryNode.Directory();
    private final Set<Handle> handles = new HashSet<>();
    private final Map<Path, Object> locks = new HashMap<>();
    private final Map<Operation, Long> counts = new EnumMap<>(Operation.class);
    private long totalBytes = TOTAL_BYTES;
    private long occupied;
    /** The bytes in each directory that has been measured since the last change. */
    private final Map<Path, Long> measured = new HashMap<>();

    private DiskShortage shortage;
    private BiPredicate<Operation, Path> fails = (operation, path) -> false;

    /** The clock gives files their modification times. */
    public MemoryDisk(Clock clock) {
        this.clock = clock;
    }

    /** From now on, each operation that the rule picks throws instead of running. */
    public synchronized void failWhen(BiPredicate<Operation, Path> rule) {
        fails = rule;
    }

    /** Lets this many more writes through, and then runs out of space. */
    public synchronized void fillAfter(int writes) {
        long last = count(Operation.WRITE) + writes;
        failWhen((operation, path) -> {
            if (operation == Operation.WRITE && count(Operation.WRITE) == last + 1) {
                shortage = DiskShortage.SPACE;
            }
            return false;
        });
    }

    /** From now on, whatever needs more of this fails; a write gets halfway. Null ends the shortage. */
    public synchronized void runOutOf(DiskShortage lacking) {
        shortage = lacking;
    }

    /** The process dies: its files close, its locks go and failures end, but nothing written is lost. */
    public synchronized void kill() {
        handles.clear();
        locks.clear();
        fails = (operation, path) -> false;
    }

    /** The power fails: besides the kill, whatever was not synced may be dropped or torn. */
    public synchronized void crash(Random random) {
        kill();
        root.losePower(random);
        measured.clear();
    }

    public synchronized long count(Operation operation) {
        return counts.getOrDefault(operation, 0L);
    }

    /** Changes only what the disk says of its size. */
    public synchronized void resize(long bytes) {
        totalBytes = bytes;
    }

    /** From now on, other programs' files take this many bytes. */
    public synchronized void occupy(long bytes) {
        occupied = bytes;
    }

    public synchronized int openFiles() {
        return handles.size();
    }

    @Override
    public synchronized DiskFile open(Path file) throws IOException {
        begin(Operation.OPEN, file);
        takeDescriptor();
        if (find(file) instanceof MemoryNode.File found) {
            return new Handle(file, found);
        }
        throw new NoSuchFileException(file.toString());
    }

    @Override
    public DiskFile openUncached(Path file) throws IOException {
        return open(file);
    }

    /** Changes bits of a byte on the device, with no write: the file keeps its time, and a power failure the change. */
    public synchronized void rot(Path file, int position, int bits) {
        ((MemoryNode.File) find(file)).rot(position, bits);
    }

    /** From now on, each read of this file that includes the byte fails. */
    public synchronized void makeUnreadable(Path file, int position) {
        ((MemoryNode.File) find(file)).unreadableAt = position;
    }

    @Override
    public DiskFile createPrivate(Path file) throws IOException {
        return create(file);
    }

    @Override
    public synchronized DiskFile create(Path file) throws IOException {
        begin(Operation.CREATE, file);
        takeDescriptor();
        if (find(file) instanceof MemoryNode.File found) {
            found.resize(0);
            return new Handle(file, found);
        }
        var created = new MemoryNode.File();
        created.modifiedMillis = clock.wallMillis();
        parent(file).change(entries -> entries.put(name(file), created));
        return new Handle(file, created);
    }

    @Override
    public synchronized Optional<Status> status(Path path) throws IOException {
        begin(Operation.STATUS, path);
        return Optional.ofNullable(find(path))
                .map(node -> node instanceof MemoryNode.File file
                        ? new Status(false, file.content.size, file.modifiedMillis)
                        : new Status(true, 0, 0));
    }

    @Override
    public synchronized void setModifiedMillis(Path file, long wallMillis) throws IOException {
        begin(Operation.STATUS, file);
        if (!(find(file) instanceof MemoryNode.File found)) {
            throw new NoSuchFileException(file.toString());
        }
        found.modifiedMillis = wallMillis;
    }

    @Override
    public synchronized Space space(Path directory) throws IOException {
        begin(Operation.STATUS, directory);
        if (!measured.containsKey(directory)) {
            measured.put(directory, bytesIn(directory(directory)));
        }
        return new Space(totalBytes, isFull() ? 0 : totalBytes - occupied - measured.get(directory));
    }

    private static long bytesIn(MemoryNode node) {
        return node instanceof MemoryNode.Directory directory
                ? directory.entries.values().stream()
                        .mapToLong(MemoryDisk::bytesIn)
                        .sum()
                : ((MemoryNode.File) node).content.size;
    }

    @Override
    public synchronized List<String> list(Path directory) throws IOException {
        begin(Operation.LIST, directory);
        takeDescriptor();
        return List.copyOf(directory(directory).entries.keySet());
    }

    @Override
    public synchronized void createDirectories(Path directory) throws IOException {
        if (find(directory) == null) {
            createDirectories(directory.toAbsolutePath().getParent());
            begin(Operation.CREATE, directory);
            var created = new MemoryNode.Directory();
            parent(directory).change(entries -> entries.put(name(directory), created));
        }
        directory(directory);
    }

    @Override
    public synchronized void rename(Path source, Path target) throws IOException {
        begin(Operation.RENAME, source);
        MemoryNode node = find(source);
        if (node == null) {
            throw new NoSuchFileException(source.toString());
        }
        if (parent(source) != parent(target)) {
            // A journal makes both halves durable together, which two directories' own changes could not show.
            parent(source).change(entries -> entries.remove(name(source)));
            parent(target).change(entries -> entries.put(name(target), node));
            parent(source).sync();
            parent(target).sync();
            return;
        }
        parent(source).change(entries -> entries.put(name(target), entries.remove(name(source))));
    }

    @Override
    public synchronized void delete(Path path) throws IOException {
        begin(Operation.DELETE, path);
        MemoryNode node = find(path);
        if (node instanceof MemoryNode.Directory directory && !directory.entries.isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
        if (node != null) {
            parent(path).change(entries -> entries.remove(name(path)));
        }
    }

    @Override
    public synchronized void syncDirectory(Path directory) throws IOException {
        begin(Operation.SYNC, directory);
        takeDescriptor();
        directory(directory).sync();
    }

    @Override
    public synchronized Optional<Closeable> tryLock(Path file) throws IOException {
        if (find(file) == null) {
            create(file).close();
        }
        var holder = new Object();
        return locks.putIfAbsent(file, holder) == null ? Optional.of(() -> unlock(file, holder)) : Optional.empty();
    }

    @Override
    public void prefetch(DiskFile file, long position, int length) throws IOException {
        file.read(ByteBuffer.allocate(length), position);
    }

    private synchronized void unlock(Path file, Object holder) {
        locks.remove(file, holder);
    }

    private void begin(Operation operation, Path path) throws IOException {
        counts.merge(operation, 1L, Long::sum);
        if (operation != Operation.STATUS) {
            measured.clear();
        }
        if (fails.test(operation, path)) {
            throw new IOException("Simulated failure of " + operation + " on " + path);
        }
    }

    private void takeDescriptor() throws IOException {
        if (shortage == DiskShortage.DESCRIPTORS) {
            throw new IOException(shortage.reason());
        }
    }

    private boolean isFull() {
        return shortage != null && shortage != DiskShortage.DESCRIPTORS;
    }

    private MemoryNode find(Path path) {
        MemoryNode node = root;
        for (Path step : path.toAbsolutePath()) {
            node = node instanceof MemoryNode.Directory directory ? directory.entries.get(step.toString()) : null;
        }
        return node;
    }

    private MemoryNode.Directory directory(Path path) throws IOException {
        if (find(path) instanceof MemoryNode.Directory directory) {
            return directory;
        }
        throw new NoSuchFileException(path.toString());
    }

    private MemoryNode.Directory parent(Path path) throws IOException {
        return directory(path.toAbsolutePath().getParent());
    }

    private static String name(Path path) {
        return path.getFileName().toString();
    }

    private final class Handle implements DiskFile {
        private final Path path;
        private final MemoryNode.File file;

        Handle(Path path, MemoryNode.File file) {
            this.path = path;
            this.file = file;
            handles.add(this);
        }

        @Override
        public void read(ByteBuffer target, long position) throws IOException {
            synchronized (MemoryDisk.this) {
                use(Operation.READ);
                if (position + target.remaining() > file.content.size) {
                    throw new EOFException(path + " ends at byte " + file.content.size);
                }
                if (position <= file.unreadableAt && file.unreadableAt < position + target.remaining()) {
                    throw new IOException("Input/output error");
                }
                file.content.read(target, Math.toIntExact(position));
            }
        }

        @Override
        public void write(ByteBuffer source, long position) throws IOException {
            synchronized (MemoryDisk.this) {
                use(Operation.WRITE);
                byte[] bytes = new byte[isFull() ? source.remaining() / 2 : source.remaining()];
                source.get(bytes);
                file.write(Math.toIntExact(position), bytes);
                if (isFull()) {
                    throw new IOException(shortage.reason());
                }
                file.modifiedMillis = clock.wallMillis();
            }
        }

        @Override
        public long size() throws IOException {
            synchronized (MemoryDisk.this) {
                use(Operation.STATUS);
                return file.content.size;
            }
        }

        @Override
        public void resize(long size) throws IOException {
            synchronized (MemoryDisk.this) {
                use(Operation.RESIZE);
                file.resize(Math.toIntExact(size));
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (MemoryDisk.this) {
                use(Operation.SYNC);
                file.sync();
            }
        }

        @Override
        public Optional<FileChannel> channel() {
            return Optional.empty();
        }

        @Override
        public void close() {
            synchronized (MemoryDisk.this) {
                handles.remove(this);
            }
        }

        private void use(Operation operation) throws IOException {
            if (!handles.contains(this)) {
                throw new ClosedChannelException();
            }
            begin(operation, path);
        }
    }
}
