package io.rookery.log.producer;

import io.rookery.log.segment.SegmentFileName;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The snapshots in one partition's directory. One thread at a time uses it, and that thread syncs the directory. */
public final class SnapshotFiles {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotFiles.class);

    /** The producers as of an offset, from which the log must be replayed. */
    public record Restored(long offset, ProducerStateManager producers) {}

    private final Disk disk;
    private final Path directory;
    private final TreeSet<Long> offsets = new TreeSet<>();

    public SnapshotFiles(Disk disk, Path directory) {
        this.disk = disk;
        this.directory = directory;
    }

    /** The same files, after their directory has been renamed. */
    public SnapshotFiles in(Path renamedDirectory) {
        var moved = new SnapshotFiles(disk, renamedDirectory);
        moved.offsets.addAll(offsets);
        return moved;
    }

    /** Takes up a file of an earlier run. */
    public void adopt(long offset) {
        offsets.add(offset);
    }

    /** The offset of the latest snapshot, or -1. */
    public long latest() {
        return offsets.isEmpty() ? -1 : offsets.last();
    }

    public boolean has(long offset) {
        return offsets.contains(offset);
    }

    /** The latest intact snapshot at or below the offset; without one, no producers at offset 0. */
    public Restored restore(long maxOffset) throws IOException {
        for (long offset : offsets.headSet(maxOffset, true).descendingSet()) {
            Optional<ProducerStateManager> producers =
                    disk.readAll(path(offset)).flatMap(bytes -> new ProducerSnapshot(offset, bytes).producers());
            if (producers.isPresent()) {
                return new Restored(offset, producers.get());
            }
            LOG.warn("{} is damaged; the producers are rebuilt from earlier in the log", path(offset));
        }
        return new Restored(0, new ProducerStateManager());
    }

    /** A torn file fails its checksum, so it needs no temporary name. */
    public void write(ProducerSnapshot snapshot) throws IOException {
        try (DiskFile file = disk.create(path(snapshot.offset()))) {
            file.write(ByteBuffer.wrap(snapshot.bytes()), 0);
            file.sync();
        }
        offsets.add(snapshot.offset());
    }

    /** Returns whether there was any to delete. */
    public boolean deleteWhere(LongPredicate unwanted) throws IOException {
        List<Long> deleted = offsets.stream().filter(unwanted::test).toList();
        for (long offset : deleted) {
            disk.delete(path(offset));
            offsets.remove(offset);
        }
        return !deleted.isEmpty();
    }

    private Path path(long offset) {
        return SegmentFileName.live(offset, SegmentFileName.Kind.SNAPSHOT).in(directory);
    }
}
