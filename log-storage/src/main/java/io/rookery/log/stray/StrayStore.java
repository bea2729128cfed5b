package io.rookery.log.stray;

import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.OffloadMark;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/** The stray logs in one of {@code log.dirs}. */
public final class StrayStore {

    private final LogDirectory directory;
    private final Disk disk;
    private final Map<Path, StrayLog> strays = new ConcurrentSkipListMap<>();
    private final AtomicLong nextMark = new AtomicLong();

    public StrayStore(LogDirectory directory, Disk disk) {
        this.directory = directory;
        this.disk = disk;
    }

    LogDirectory directory() {
        return directory;
    }

    Collection<StrayLog> all() {
        return strays.values();
    }

    Optional<StrayLog> at(Path path) {
        return Optional.ofNullable(strays.get(path));
    }

    /** Takes up a stray log's directory as it is on the disk. */
    public StrayLog adopt(Path path) throws IOException {
        StrayLog stray = StrayFile.read(disk, path);
        strays.put(path, stray);
        return stray;
    }

    /** Describes records that are about to be set aside, under a name that is free. */
    public StrayLog plan(TopicPartition partition, Uuid topicId, StrayLog.Cause cause, StrayLog.Offsets offsets)
            throws IOException {
        long nowMillis = directory.context().clock().wallMillis();
        Path path;
        do {
            path = directory.path().resolve(StrayFile.directoryName(partition, nowMillis, nextMark.getAndIncrement()));
        } while (disk.status(path).isPresent());
        return new StrayLog(path, partition, topicId, cause, nowMillis, offsets, 0, Optional.empty());
    }

    /** Renames the directory of a log that is not open. */
    public void add(Path source, StrayLog planned) throws IOException {
        StrayFile.write(disk, source, planned);
        disk.rename(source, planned.path());
        directory.onNamesChanged();
        directory.syncNames();
        adopt(planned.path());
    }

    void restoreAs(StrayLog stray, StrayLog.Topic topic) throws IOException {
        StrayFile.write(disk, stray.path(), stray.withRestoreAs(topic));
        adopt(stray.path());
    }

    void delete(StrayLog stray) throws IOException {
        directory.deleter().discard(stray.partition(), stray.path(), 0);
        strays.remove(stray.path());
        directory.syncNames();
    }

    /** Forgets those that somebody has moved away or removed. */
    public void forgetMissing() throws IOException {
        for (Path path : strays.keySet()) {
            forgetIfMissing(path);
        }
    }

    void forgetIfMissing(Path path) throws IOException {
        if (strays.containsKey(path) && disk.status(path).isEmpty()) {
            strays.remove(path);
        }
    }

    /** Gives a stray log the name and the topic id of a partition that has no log. */
    void restore(StrayLog stray, TopicPartition partition, Uuid topicId) throws IOException {
        Path path = directory.pathOf(partition);
        if (!topicId.equals(stray.topicId()) || !partition.equals(stray.partition())) {
            // What it has offloaded is kept for another partition.
            OffloadMark.delete(disk, stray.path());
        }
        TopicIdFile.replace(disk, stray.path(), topicId);
        disk.rename(stray.path(), path);
        strays.remove(stray.path());
        directory.onNamesChanged();
        directory.syncNames();
        disk.delete(path.resolve(StrayFile.NAME));
    }
}
