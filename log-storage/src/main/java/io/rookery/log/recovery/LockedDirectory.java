package io.rookery.log.recovery;

import io.rookery.log.directory.AsyncDeleter;
import io.rookery.log.directory.FutureLogName;
import io.rookery.log.directory.MetaProperties;
import io.rookery.log.stray.StrayFile;
import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import io.rookery.runtime.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One of {@code log.dirs} as it was found, under its lock.
 *
 * @param ignoresCase whether its file system does, which is known only once it has a lock file
 * @param deleted logs that were renamed for deletion
 * @param strays logs that were set aside
 * @param foreign other directories, which are left as they are
 * @param listings of the logs that could be read, until each is loaded
 */
public record LockedDirectory(
        Path path,
        Closeable lock,
        MetaProperties owner,
        boolean ignoresCase,
        List<TopicPartition> partitions,
        List<FutureLogName> futures,
        List<String> deleted,
        List<String> strays,
        List<String> foreign,
        Map<Path, LogListing> listings) {
    private static final Pattern LOG_NAME = Pattern.compile("([\\w.-]+)-(0|[1-9]\\d{0,8})");
    private static final Pattern DELETED_NAME = Pattern.compile(".+-\\d+\\.[0-9a-f]{32}" + AsyncDeleter.LOG_SUFFIX);
    static final String LOCK_FILE = ".lock";
    private static final String REMOTE_INDEX_CACHE = "remote-log-index-cache";

    static LockedDirectory lock(Disk disk, Path path) throws IOException {
        create(disk, path);
        Closeable lock = disk.tryLock(path.resolve(LOCK_FILE))
                .orElseThrow(() -> new StartupException("Log directory " + path
                        + " is locked by another broker. Stop that broker, or point log.dirs at another directory."));
        try {
            return read(disk, path, lock);
        } catch (IOException | StartupException failure) {
            lock.close();
            throw failure;
        }
    }

    /** Takes no lock and changes nothing, so a broker may be running on the directory. */
    static LockedDirectory inspect(Disk disk, Path path) throws IOException {
        return read(disk, path, () -> {});
    }

    private static LockedDirectory read(Disk disk, Path path, Closeable lock) throws IOException {
        var found = new LockedDirectory(
                path,
                lock,
                MetaProperties.read(disk, path),
                disk.status(path.resolve(".LOCK")).isPresent(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ConcurrentHashMap<>());
        FormatVersionCheck.requireCheckpoints(disk, path);
        for (String name : isDirectory(disk, path) ? disk.list(path) : List.<String>of()) {
            if (found.list(disk, name) || isDirectory(disk, path.resolve(name))) {
                found.classify(name);
            }
        }
        return found;
    }

    /** False for what is no log. A log that cannot be read takes only its directory offline, when it is loaded. */
    private boolean list(Disk disk, String name) {
        if (!LOG_NAME.matcher(name).matches()) {
            return false;
        }
        try {
            listings.put(path.resolve(name), LogListing.read(disk, path.resolve(name)));
            return true;
        } catch (IOException unreadable) {
            return false;
        }
    }

    private static boolean isDirectory(Disk disk, Path path) throws IOException {
        return disk.status(path).filter(Disk.Status::isDirectory).isPresent();
    }

    /** Those that have a log or a future log here. */
    public Stream<TopicPartition> allPartitions() {
        return Stream.concat(partitions.stream(), futures.stream().map(FutureLogName::partition));
    }

    private static void create(Disk disk, Path path) throws IOException {
        Path parent = path.getParent();
        if (parent != null && disk.status(path).isEmpty()) {
            create(disk, parent);
            disk.createDirectories(path);
            disk.syncDirectory(parent);
        }
    }

    private void classify(String name) {
        Matcher log = LOG_NAME.matcher(name);
        if (log.matches()) {
            partitions.add(new TopicPartition(log.group(1), Integer.parseInt(log.group(2))));
        } else if (DELETED_NAME.matcher(name).matches()) {
            deleted.add(name);
        } else if (StrayFile.isStray(name)) {
            strays.add(name);
        } else if (!name.equals(REMOTE_INDEX_CACHE)) {
            FutureLogName.parse(path, name).ifPresentOrElse(futures::add, () -> foreign.add(name));
        }
    }
}
