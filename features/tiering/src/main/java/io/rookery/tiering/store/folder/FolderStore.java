package io.rookery.tiering.store.folder;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.Environment;
import io.rookery.runtime.Quoting;
import io.rookery.tiering.store.ContentCursor;
import io.rookery.tiering.store.ObjectContent;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.ObjectStoreException.Kind;
import io.rookery.tiering.store.RangeSink;
import io.rookery.tiering.store.StoreCalls;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Keeps each object in the file that its key names. Several brokers and clusters can share the folder. */
public final class FolderStore implements ObjectStore {
    /** Files are written here, and renamed once they are whole. No cluster's folder has a dot in its name. */
    static final String UPLOADS = ".uploads";

    static final long ABANDONED_MILLIS = 3_600_000;
    private static final int RENAME_ATTEMPTS = 5;

    private final Disk disk;
    private final Path root;
    private final Environment environment;
    private final StoreCalls calls;
    private final AtomicLong collectionDueMillis = new AtomicLong(Long.MIN_VALUE);

    /** The folder is never created: where it is missing, a share may have failed to mount. */
    public FolderStore(Disk disk, Path root, Environment environment) {
        this.disk = disk;
        this.root = root;
        this.environment = environment;
        calls = new StoreCalls(environment.scheduler(), "The folder " + root, this::classify);
    }

    @Override
    public CompletionStage<Void> put(String key, ObjectContent content) {
        return calls.upload(content, borrowed -> {
            var cursor = new ContentCursor(borrowed);
            return store(key, file -> {
                ByteBuffer buffer = cursor.newBuffer();
                for (long at = 0; cursor.hasNext(); at += buffer.limit()) {
                    file.write(cursor.next(buffer), at);
                }
            });
        });
    }

    @Override
    public CompletionStage<ByteBuffer> get(String key) {
        return calls.read(0, () -> {
            try (DiskFile file = open(key)) {
                return read(file, 0, Math.toIntExact(file.size()));
            }
        });
    }

    @Override
    public CompletionStage<ByteBuffer> get(String key, long position, int length) {
        return calls.read(length, () -> {
            try (DiskFile file = open(key)) {
                if (position + length > file.size()) {
                    throw ObjectStoreException.missing(key);
                }
                return read(file, position, length);
            }
        });
    }

    @Override
    public CompletionStage<Void> stream(String key, long position, int length, RangeSink sink) {
        return calls.<Void>read(length, () -> {
            try (DiskFile file = open(key)) {
                if (position + length > file.size()) {
                    throw ObjectStoreException.missing(key);
                }
                ByteBuffer piece = ByteBuffer.allocate(Math.min(ContentCursor.PIECE_BYTES, length));
                for (int at = 0; at < length; at += piece.limit()) {
                    file.read(piece.clear().limit(Math.min(piece.capacity(), length - at)), position + at);
                    sink.accept(at, piece.flip());
                }
                return completedFuture(null);
            }
        });
    }

    @Override
    public CompletionStage<List<String>> list(String prefix, String after, int limit) {
        return calls.read(0, () -> {
            List<String> keys = new ArrayList<>();
            // A folder sorts by its name and a slash. It is queued by its name until that comes up, to spare a look at
            // each file.
            Queue<String> next = new PriorityQueue<>(List.of(prefix));
            while (keys.size() < limit && !next.isEmpty()) {
                String key = next.remove();
                if (key.isEmpty() || key.endsWith("/")) {
                    namesIn(key.isEmpty() ? root : pathOf(key.substring(0, key.length() - 1))).stream()
                            .map(name -> key + name)
                            .filter(entry ->
                                    !entry.equals(UPLOADS) && (entry.compareTo(after) > 0 || after.startsWith(entry)))
                            .forEach(next::add);
                } else {
                    Optional<Disk.Status> status = disk.status(root.resolve(key));
                    if (status.filter(Disk.Status::isDirectory).isPresent()) {
                        next.add(key + "/");
                    } else if (status.isPresent() && key.compareTo(after) > 0) {
                        keys.add(key);
                    }
                }
            }
            requireRoot();
            return completedFuture(keys);
        });
    }

    @Override
    public CompletionStage<Void> delete(List<String> keys) {
        return calls.write(0, () -> {
            requireRoot();
            Set<Path> folders = new LinkedHashSet<>();
            for (String key : keys) {
                disk.delete(pathOf(key));
                folders.add(parentOf(pathOf(key)));
            }
            for (Path folder : folders) {
                syncOrRemove(folder);
            }
            return completedFuture(null);
        });
    }

    @Override
    public CompletionStage<Void> copy(String sourceKey, String targetKey) {
        return calls.write(Integer.MAX_VALUE, () -> {
            try (DiskFile source = open(sourceKey)) {
                long size = source.size();
                ByteBuffer buffer = ByteBuffer.allocate(ContentCursor.PIECE_BYTES);
                return store(targetKey, target -> {
                    for (long at = 0; at < size; at += buffer.limit()) {
                        source.read(buffer.clear().limit((int) Math.min(buffer.capacity(), size - at)), at);
                        target.write(buffer.flip(), at);
                    }
                });
            }
        });
    }

    private interface Filler {
        void fill(DiskFile file) throws IOException;
    }

    private CompletionStage<Void> store(String key, Filler filler) throws IOException {
        Path target = pathOf(key);
        requireRoot();
        Path uploads = root.resolve(UPLOADS);
        disk.createDirectories(uploads);
        collectAbandoned(uploads);
        Path temporary = uploads.resolve(Uuid.random(environment.random()).toString());
        try {
            try (DiskFile file = disk.create(temporary)) {
                filler.fill(file);
                file.sync();
            }
            moveIntoPlace(temporary, target);
        } finally {
            disk.delete(temporary);
        }
        // Another writer may have created a folder on the way, and not synced it yet.
        for (Path path = target; !path.equals(root); path = parentOf(path)) {
            disk.syncDirectory(parentOf(path));
        }
        return completedFuture(null);
    }

    private void moveIntoPlace(Path temporary, Path target) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                requireRoot();
                disk.createDirectories(parentOf(target));
                disk.rename(temporary, target);
                return;
            } catch (NoSuchFileException removedWhileEmpty) {
                if (attempt == RENAME_ATTEMPTS) {
                    throw removedWhileEmpty;
                }
            }
        }
    }

    /** If the clocks differ and a file is still being written, its upload only fails. */
    private void collectAbandoned(Path uploads) throws IOException {
        long nowMillis = environment.clock().monotonicMillis();
        long dueMillis = collectionDueMillis.get();
        if (nowMillis >= dueMillis && collectionDueMillis.compareAndSet(dueMillis, nowMillis + ABANDONED_MILLIS)) {
            long beforeMillis = environment.clock().wallMillis() - ABANDONED_MILLIS;
            for (String name : disk.list(uploads)) {
                if (disk.status(uploads.resolve(name))
                        .filter(file -> file.modifiedMillis() < beforeMillis)
                        .isPresent()) {
                    disk.delete(uploads.resolve(name));
                }
            }
        }
    }

    private void syncOrRemove(Path folder) throws IOException {
        try {
            disk.syncDirectory(folder);
            for (Path empty = folder; !empty.equals(root); empty = parentOf(empty)) {
                disk.delete(empty);
            }
        } catch (NoSuchFileException | DirectoryNotEmptyException goneOrInUse) {
            // Either way, it is as it should be.
        }
    }

    private List<String> namesIn(Path folder) throws IOException {
        try {
            return disk.list(folder);
        } catch (NoSuchFileException absent) {
            return List.of();
        }
    }

    private DiskFile open(String key) throws IOException {
        try {
            return disk.open(pathOf(key));
        } catch (NoSuchFileException absent) {
            requireRoot();
            throw ObjectStoreException.missing(key);
        }
    }

    /** In pieces, since the JDK keeps a buffer off the heap for each thread, as large as its largest read. */
    private static CompletionStage<ByteBuffer> read(DiskFile file, long position, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.position() < length) {
            int at = bytes.position();
            file.read(bytes.limit(at + Math.min(ContentCursor.PIECE_BYTES, length - at)), position + at);
        }
        return completedFuture(bytes.flip());
    }

    private void requireRoot() throws IOException {
        if (disk.status(root).filter(Disk.Status::isDirectory).isEmpty()) {
            throw new ObjectStoreException(
                    Kind.REFUSED, "The folder %s does not exist. Mount or create it.".formatted(root));
        }
    }

    /** Heads name the objects to delete, and whoever can write to the folder can write a head. */
    private Path pathOf(String key) {
        if (Stream.of(key.split("/", -1)).anyMatch(part -> part.matches("\\.{0,2}") || part.contains("\\"))) {
            throw new ObjectStoreException(Kind.REFUSED, Quoting.quote(key) + " is no key of an object.");
        }
        return root.resolve(key);
    }

    private static Path parentOf(Path path) {
        return requireNonNull(path.getParent());
    }

    private ObjectStoreException classify(Throwable failure) {
        return failure instanceof AccessDeniedException denied
                ? new ObjectStoreException(
                        Kind.REFUSED,
                        "The broker's user may not use %s. Let it read and write all of %s."
                                .formatted(denied.getFile(), root))
                : new ObjectStoreException(Kind.PASSING, "The folder %s has failed: %s.".formatted(root, failure));
    }
}
