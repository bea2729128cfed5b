package io.rookery.log.recovery;

import io.rookery.protocol.TopicPartition;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The broker's {@code log.dirs}, locked but not yet loaded: they tell who the broker is before it asks ZooKeeper.
 * Every refusal is a {@link StartupException}, and comes before any stored byte changes.
 */
public final class LogDirectories implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogDirectories.class);

    private interface Opener {
        LockedDirectory open(Disk disk, Path path) throws IOException;
    }

    private final Disk disk;
    private final List<LockedDirectory> directories = new ArrayList<>();

    private LogDirectories(Disk disk) {
        this.disk = disk;
    }

    /** Creates the directories that are missing, locks them all, and checks that they agree with each other. It may wait for the disk, and lists the logs on the workers. */
    public static CompletionStage<LogDirectories> lock(Disk disk, List<Path> paths, Executor workers) {
        // First, so that a directory which is refused does not even get a lock file.
        if (!paths.stream().allMatch(path -> hasLockFile(disk, path))) {
            inspect(disk, paths);
        }
        LogDirectories opened = open(disk, paths, LockedDirectory::lock);
        return Stages.all(opened.listingTasks()
                        .map(task -> CompletableFuture.runAsync(task, workers))
                        .toList())
                .thenApply(listed -> opened.check())
                .whenComplete((checked, refusal) -> {
                    if (refusal != null) {
                        opened.close();
                    }
                });
    }

    /** Makes the checks of {@link #lock} and changes nothing. The result answers questions, and must not be loaded. */
    public static LogDirectories inspect(Disk disk, List<Path> paths) {
        LogDirectories opened = open(disk, paths, LockedDirectory::inspect);
        opened.listingTasks().forEach(Runnable::run);
        return opened.check();
    }

    private static boolean hasLockFile(Disk disk, Path directory) {
        try {
            return disk.status(directory.resolve(LockedDirectory.LOCK_FILE)).isPresent();
        } catch (IOException failure) {
            throw unusable(directory, failure);
        }
    }

    private static LogDirectories open(Disk disk, List<Path> paths, Opener opener) {
        var opened = new LogDirectories(disk);
        try {
            paths.forEach(path -> opened.add(path.toAbsolutePath().normalize(), opener));
            opened.brokerId().ifPresent(opened::requireBroker);
            opened.clusterId().ifPresent(opened::requireCluster);
            return opened;
        } catch (StartupException refusal) {
            opened.close();
            throw refusal;
        }
    }

    private Stream<Runnable> listingTasks() {
        return directories.stream().flatMap(directory -> directory.listingTasks(disk));
    }

    private LogDirectories check() {
        for (LockedDirectory directory : directories) {
            try {
                directory.classify(disk);
            } catch (IOException failure) {
                throw unusable(directory.path(), failure);
            }
        }
        requireDistinctPartitions();
        return this;
    }

    public int logCount() {
        return directories.stream()
                .mapToInt(directory -> directory.partitions().size())
                .sum();
    }

    public int strayCount() {
        return directories.stream()
                .mapToInt(directory -> directory.strays().size())
                .sum();
    }

    /** The directories in these that are not logs, and are left as they are. */
    public List<Path> foreign() {
        return directories.stream()
                .flatMap(directory -> directory.foreign().stream().map(directory.path()::resolve))
                .toList();
    }

    public OptionalInt brokerId() {
        return directories.stream()
                .flatMapToInt(directory -> directory.owner().brokerId().stream())
                .findFirst();
    }

    public Optional<String> clusterId() {
        return directories.stream()
                .flatMap(directory -> directory.owner().clusterId().stream())
                .findFirst();
    }

    /** The topics that have a log here, sorted. */
    public Set<String> topics() {
        return directories.stream()
                .flatMap(LockedDirectory::allPartitions)
                .map(TopicPartition::topic)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Those that have a log here. */
    public Set<TopicPartition> partitions() {
        return directories.stream().flatMap(LockedDirectory::allPartitions).collect(Collectors.toSet());
    }

    /** Refuses directories of another broker. */
    public void requireBroker(int brokerId) {
        directories.forEach(directory -> directory.owner().requireBroker(brokerId));
    }

    /** Refuses directories of another cluster. */
    public void requireCluster(String clusterId) {
        directories.forEach(directory -> directory.owner().requireCluster(clusterId));
    }

    /** Refuses directories of another broker or cluster, and otherwise marks them all as this one's. */
    public void stamp(int brokerId, String clusterId) {
        requireBroker(brokerId);
        requireCluster(clusterId);
        for (LockedDirectory directory : directories) {
            try {
                directory.owner().complete(disk, brokerId, clusterId);
            } catch (IOException failure) {
                throw unusable(directory.path(), failure);
            }
        }
    }

    /** Releases the locks. The log manager does this when it stops or fails to load; doing it twice is harmless. */
    @Override
    public void close() {
        for (LockedDirectory directory : directories) {
            try {
                directory.lock().close();
            } catch (IOException failure) {
                LOG.warn("Could not unlock {}: {}", directory.path(), failure.toString());
            }
        }
    }

    public Disk disk() {
        return disk;
    }

    public List<LockedDirectory> all() {
        return directories;
    }

    private void add(Path path, Opener opener) {
        if (directories.stream().anyMatch(directory -> directory.path().equals(path))) {
            throw new StartupException("log.dirs names " + path + " twice. Name each directory once.");
        }
        try {
            directories.add(opener.open(disk, path));
        } catch (IOException failure) {
            throw unusable(path, failure);
        }
    }

    private void requireDistinctPartitions() {
        Map<TopicPartition, Path> homes = new HashMap<>();
        for (LockedDirectory directory : directories) {
            for (TopicPartition partition : directory.partitions()) {
                Path other = homes.put(partition, directory.path());
                if (other != null) {
                    throw new StartupException("Partition %s is in both %s and %s. Move the stale copy out of log.dirs."
                            .formatted(partition, other, directory.path()));
                }
            }
        }
    }

    private static StartupException unusable(Path path, IOException failure) {
        return new StartupException(
                "Cannot use log directory %s: %s. Make it a directory that the broker can write to, or change log.dirs."
                        .formatted(path, failure),
                failure);
    }
}
