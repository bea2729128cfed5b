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
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One of {@code log.dirs} as it was found, under its lock.
 *
 * @param ignoresCase whether its file system does, which is known only once it has a lock file
 * @param unclassified its entries, until {@link #classify} has sorted them into the other lists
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
        List<String> unclassified,
        List<TopicPartition> partitions,
        List<FutureLogName> futures,
        List<String> deleted,
        List<String> strays,
        List<String> foreign,
        Map<Path, LogListing> listings) {
    private static final Pattern LOG_NAME = Pattern.compile("([\\w.-]+)-(0|[1-9]\\d{0,8})");
    private static final Pattern DELETED_NAME = Pattern.compile(".+-\\d+\\.[0-9a-f]{32}" + AsyncDeleter.LOG_SUFFIX);
    private static final int LOGS_PER_TASK = 256;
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
                new ArrayList<>(isDirectory(disk, path) ? disk.list(path) : List.of()),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ConcurrentHashMap<>());
        FormatVersionCheck.requireCheckpoints(disk, path);
        return found;
    }

    /** The work of reading the logs' directories, in parts that may run side by side. */
    Stream<Runnable> listingTasks(Disk disk) {
        return IntStream.iterate(0, from -> from < unclassified.size(), from -> from + LOGS_PER_TASK)
                .mapToObj(from -> unclassified.subList(from, Math.min(unclassified.size(), from + LOGS_PER_TASK)))
                .map(names -> () -> names.forEach(name -> list(disk, name)));
    }

    /** Call it when the listing tasks are done. */
    void classify(Disk disk) throws IOException {
        for (String name : unclassified) {
            Path entry = path.resolve(name);
            if (listings.containsKey(entry) || isDirectory(disk, entry)) {
                classifyDirectory(name);
            }
        }
        unclassified.clear();
    }

    private void list(Disk disk, String name) {
        if (LOG_NAME.matcher(name).matches()) {
            Path log = path.resolve(name);
            try {
                listings.put(log, LogListing.read(disk, log));
            } catch (IOException unreadable) {
                // It is no directory, or takes only this one offline when it is loaded.
            }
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

    private void classifyDirectory(String name) {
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
