package io.rookery.log.manager;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.rookery.log.Log;
import io.rookery.log.LogConfig;
import io.rookery.log.StorageConfig;
import io.rookery.log.checkpoint.CleanShutdownFile;
import io.rookery.log.cleaner.CleanerCounts;
import io.rookery.log.directory.DamageNotices;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.local.DirectoryChooser;
import io.rookery.log.local.DirectoryLogs;
import io.rookery.log.local.LocalLog;
import io.rookery.log.move.DirectoryMoves;
import io.rookery.log.producer.ProducerIdCount;
import io.rookery.log.recovery.DirectoryLoader;
import io.rookery.log.recovery.FutureLogResolver;
import io.rookery.log.recovery.LockedDirectory;
import io.rookery.log.recovery.LogDirectories;
import io.rookery.log.recovery.LogLoader;
import io.rookery.log.repair.LogRepair;
import io.rookery.log.repair.ScrubCheckpoint;
import io.rookery.log.segment.FileCache;
import io.rookery.log.stray.StrayLog;
import io.rookery.log.stray.StrayLogs;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.Clock;
import io.rookery.runtime.Disk;
import io.rookery.runtime.DiskFile;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.StartupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The logs of one broker, over all its directories. Every method is thread-safe. */
public final class LogManager {
    private static final String PROBE_FILE = ".rookery-disk-probe";
    private static final int PROBE_BYTES = 4096;

    private final LogDirectories locks;
    private final StorageContext context;
    private final StorageListener listener;
    private final List<DirectoryLogs> homes;
    private final List<LogDirectory> directories;
    private final Map<TopicPartition, LocalLog> logs = new ConcurrentHashMap<>();
    private final Set<TopicPartition> unloaded = ConcurrentHashMap.newKeySet();
    private final DirectoryChooser chooser;
    private final StrayLogs strays;
    private final DirectoryMoves moves;
    private final StorageTimers timers;
    private volatile boolean loaded;
    private volatile OptionalLong intactSince = OptionalLong.empty();

    @GuardedBy("this")
    private @Nullable CompletionStage<Void> stopped;

    private LogManager(LogDirectories locks, StorageConfig config, StorageContext context, StorageListener listener) {
        this.locks = locks;
        this.context = context;
        this.listener = listener;
        homes = locks.all().stream()
                .map(found -> new DirectoryLogs(found.path(), context, this::onFailure))
                .toList();
        directories = homes.stream().map(DirectoryLogs::directory).toList();
        chooser = new DirectoryChooser(homes);
        strays = new StrayLogs(homes.stream().map(DirectoryLogs::strays).toList());
        context.files()
                .onLostWrite((file, failure) -> directories.stream()
                        .filter(directory -> file.startsWith(directory.path()))
                        .forEach(directory -> directory.fail(failure)));
        moves = new DirectoryMoves(chooser, this::findOnline, context);
        timers = new StorageTimers(config, context, homes, logs.values(), listener);
    }

    /**
     * Loads the logs on the workers, recovering them if the last stop was not clean, and takes over the locks. The
     * stage fails with a {@link StartupException} if a log cannot be served or no directory is usable. The listener
     * hears only of failures after the load: {@link #isOffline} tells of those before.
     *
     * @param configs gives the settings of each of {@link LogDirectories#topics}
     */
    public static CompletionStage<LogManager> load(
            LogDirectories directories,
            StorageConfig config,
            Function<String, LogConfig> configs,
            Clock clock,
            Scheduler scheduler,
            StorageListener listener) {
        var files = new FileCache(directories.disk(), scheduler, config.maxOpenFiles());
        var manager = new LogManager(
                directories,
                config,
                new StorageContext(
                        directories.disk(), clock, scheduler, files, new ProducerIdCount(), new DamageNotices()),
                listener);
        var futures = new FutureLogResolver(directories.all());
        List<CompletionStage<Optional<CleanShutdownFile>>> loads = new ArrayList<>();
        for (int index = 0; index < manager.homes.size(); index++) {
            var loader = new DirectoryLoader(directories.all().get(index), manager.homes.get(index), futures, configs);
            loads.add(completedFuture(loader).thenComposeAsync(DirectoryLoader::load, scheduler.diskWorkers()));
        }
        return Stages.all(loads).thenApply(manager::start).whenComplete((started, failure) -> {
            if (failure != null) {
                manager.allLogs().forEach(log -> log.close(false));
                manager.release();
            }
        });
    }

    /** Empty also if the log's directory is offline. */
    public Optional<Log> find(TopicPartition partition) {
        LocalLog log = logs.get(partition);
        return log != null && log.directory().isOnline() ? Optional.of(log) : Optional.empty();
    }

    /**
     * Where a feature may keep plain files that it can make again from the log. They are deleted with the log, and do
     * not follow it to another directory. Empty if {@link #find} is.
     */
    public Optional<Path> pathOf(TopicPartition partition) {
        LocalLog log = logs.get(partition);
        return log != null && log.directory().isOnline()
                ? Optional.of(log.context().path())
                : Optional.empty();
    }

    public Disk disk() {
        return context.disk();
    }

    /** The partitions that have a log here, offline or not, sorted. */
    public List<TopicPartition> partitions() {
        return Stream.concat(logs.keySet().stream(), unloaded.stream()).sorted().toList();
    }

    /** Whether the file system of any directory takes {@code Orders} for {@code orders}. */
    public boolean ignoresCase() {
        return locks.all().stream().anyMatch(LockedDirectory::ignoresCase);
    }

    public boolean isWhollyOnline() {
        return directories.stream().allMatch(LogDirectory::isOnline);
    }

    /** The directories that are online and running out of room. */
    public List<Path> fullDirectories() {
        return directories.stream()
                .filter(directory ->
                        directory.isOnline() && directory.freeSpace().isFull())
                .map(LogDirectory::path)
                .toList();
    }

    /** Slow. Writes and syncs a small file in each directory that is online. A failure takes none offline. */
    public void probeDisks() throws IOException {
        for (LogDirectory directory : directories) {
            if (directory.isOnline()) {
                Path path = directory.path().resolve(PROBE_FILE);
                try (DiskFile file = context.disk().create(path)) {
                    file.write(ByteBuffer.allocate(PROBE_BYTES), 0);
                    file.sync();
                } finally {
                    context.disk().delete(path);
                }
            }
        }
    }

    public boolean hasDirectoryWithRoom() {
        return directories.stream()
                .anyMatch(directory ->
                        directory.isOnline() && !directory.freeSpace().isFull());
    }

    public boolean isOffline(TopicPartition partition) {
        LocalLog log = logs.get(partition);
        return log == null ? unloaded.contains(partition) : !log.directory().isOnline();
    }

    /**
     * The broker epoch since which the logs have lost nothing. Empty if they may have before this start: after a crash
     * or a failed directory, or if a directory or a log is not as the last stop left it.
     */
    public OptionalLong intactSince() {
        return intactSince;
    }

    /** Names the epoch that a clean stop hands on to the next start. */
    public void noteIntactSince(long brokerEpoch) {
        intactSince = OptionalLong.of(brokerEpoch);
    }

    /** Takes on the cleaner's settings and the age at which producers expire. The rest is fixed at the load. */
    public void configure(StorageConfig next) {
        timers.configure(next);
    }

    public StrayLogs strays() {
        return strays;
    }

    /** Suspends retention and compaction until the stage completes. */
    public void pauseCleanup(CompletionStage<?> until) {
        timers.pauseCleanup(until);
    }

    public boolean isCleanupPaused() {
        return timers.isCleanupPaused();
    }

    /** Empty also if the log's directory is offline. */
    public Optional<LogRepair> repairOf(TopicPartition partition) {
        return Optional.ofNullable(logs.get(partition))
                .filter(log -> log.context().isUsable())
                .map(LogRepair::new);
    }

    public ScrubCheckpoint scrubCheckpoint() {
        return new ScrubCheckpoint(directories);
    }

    public DamageNotices damageNotices() {
        return context.damageNotices();
    }

    public DirectoryMoves moves() {
        return moves;
    }

    public CleanerCounts cleanerCounts() {
        return timers.cleanerCounts();
    }

    /** Slow. Every directory, with those of its logs that are wanted. */
    public List<DirectoryUsage> usage(Predicate<TopicPartition> wanted) {
        return homes.stream().map(home -> DirectoryUsage.of(home, wanted)).toList();
    }

    /**
     * Slow. A new log goes to the directory with room that has the fewest. An existing one gets the config, and the id if it has
     * none. Retention and compaction leave a log alone until this is called for it.
     */
    public Log getOrCreate(TopicPartition partition, Uuid topicId, LogConfig config) {
        LocalLog known = logs.get(partition);
        LocalLog log = known != null ? known : create(partition, topicId, config);
        log.claim(topicId, config);
        return log;
    }

    /** Slow. Makes a stray log the log of a partition that has none, as {@link StrayLogs#find} has offered it. */
    public synchronized void restore(StrayLog stray, TopicPartition partition, Uuid topicId, LogConfig config) {
        prepareToAdd(partition);
        if (!logs.containsKey(partition)) {
            try {
                logs.put(
                        partition,
                        strays.restore(
                                stray.path(),
                                partition,
                                topicId,
                                restored -> LogLoader.loadRestored(homeOf(restored), restored, partition, config)));
            } catch (ApiException refusal) {
                if (directories.stream()
                        .anyMatch(home -> !home.isOnline() && stray.path().startsWith(home.path()))) {
                    unloaded.add(partition);
                }
                throw refusal;
            }
        }
    }

    /** Slow. Renames the log, if there is one, and removes its files in the background. */
    public void delete(TopicPartition partition) {
        findOnline(partition).ifPresent(log -> remove(log, false));
    }

    /** Slow. Makes the log, if there is one, a {@link StrayLog}. */
    public void setAside(TopicPartition partition) {
        findOnline(partition).ifPresent(log -> {
            log.directory().requireRoom();
            remove(log, true);
        });
    }

    /** Slow. After it, a power failure brings back no log that was deleted. */
    public void syncDeletions() {
        directories.forEach(directory -> directory.tryIfOpen(directory::syncNames));
    }

    private void remove(LocalLog log, boolean keep) {
        log.close(keep);
        if (log.moveState().isMoving()) {
            moves.cancel(log.partition());
        }
        synchronized (this) {
            requireRunning();
            requireOnline(log.partition());
            try {
                if (logs.get(log.partition()) == log) {
                    if (keep) {
                        log.context().home().setAside(log);
                    } else {
                        log.context().home().delete(log);
                    }
                    logs.remove(log.partition());
                }
            } catch (IOException failure) {
                throw log.directory().fail(failure);
            }
        }
    }

    /** Closes the logs and flushes them on the workers, marks the directories as clean, and unlocks them. */
    public CompletionStage<Void> shutdown() {
        return stop(true);
    }

    /** Lets go of the files and the locks, and leaves the directories as the death of the process would. */
    public CompletionStage<Void> abandon() {
        return stop(false);
    }

    private synchronized CompletionStage<Void> stop(boolean clean) {
        if (stopped == null) {
            directories.forEach(LogDirectory::beginStop);
            CompletionStage<List<Void>> idle = timers.stop();
            Executor workers = context.scheduler().diskWorkers();
            stopped = moves.stop()
                    .thenCompose(still -> Stages.all(allLogs()
                            .map(log -> CompletableFuture.runAsync(() -> log.close(clean), workers))
                            .toList()))
                    .thenCompose(closed -> idle)
                    .thenRunAsync(() -> closeDirectories(clean), workers)
                    .whenComplete((done, failure) -> release());
        }
        return stopped;
    }

    private void closeDirectories(boolean clean) {

        CleanShutdownFile cleanShutdown =
                CleanShutdownFile.of(isWhollyOnline() ? intactSince : OptionalLong.empty(), logs.values());
        homes.forEach(
                clean
                        ? home -> home.close(cleanShutdown)
                        : home -> home.directory().abandon());
    }

    private LogManager start(List<Optional<CleanShutdownFile>> cleanShutdowns) {
        if (directories.stream().noneMatch(LogDirectory::isOnline)) {
            throw new StartupException(
                    "Every log directory failed while it was loaded. Mend the disks, or change log.dirs.");
        }
        homes.forEach(home -> home.current().forEach(log -> logs.put(log.partition(), log)));
        locks.all().stream()
                .flatMap(LockedDirectory::allPartitions)
                .filter(partition -> !logs.containsKey(partition))
                .forEach(unloaded::add);
        for (LocalLog future : allLogs().filter(log -> log.context().isFuture()).toList()) {
            Optional.ofNullable(logs.get(future.partition())).ifPresent(current -> moves.resume(current, future));
        }
        if (isWhollyOnline() && cleanShutdowns.stream().distinct().count() == 1) {
            cleanShutdowns.get(0).ifPresent(cleanShutdown -> intactSince = cleanShutdown.intactSince(logs.values()));
        }
        loaded = true;
        timers.start();
        return this;
    }

    @GuardedBy("this")
    private void prepareToAdd(TopicPartition partition) {
        requireRunning();
        requireOnline(partition);
        for (LogDirectory directory : directories) {
            if (!directory.tryIfOpen(() -> directory.checkpoints().settle(partition))) {
                throw new ApiException(
                        ErrorCode.KAFKA_STORAGE_ERROR,
                        "Cannot create " + partition + " while " + directory.path() + " lacks space or descriptors.");
            }
        }
    }

    private synchronized LocalLog create(TopicPartition partition, Uuid topicId, LogConfig config) {
        prepareToAdd(partition);
        LocalLog log = logs.get(partition);
        if (log != null) {
            return log;
        }
        DirectoryLogs home = chooser.forNewLog(partition);
        try {
            log = home.create(partition, topicId, config);
        } catch (IOException failure) {
            ApiException refusal = home.directory().refuse(failure);
            if (!home.directory().isOnline()) {
                // Part of it may exist, so it must not be created in another directory.
                unloaded.add(partition);
            }
            throw refusal;
        }
        logs.put(partition, log);
        return log;
    }

    private Stream<LocalLog> allLogs() {
        return homes.stream().flatMap(home -> home.all().stream());
    }

    private DirectoryLogs homeOf(StrayLog stray) {
        return homes.stream()
                .filter(home -> home.directory().path().equals(stray.path().getParent()))
                .findFirst()
                .orElseThrow();
    }

    private Optional<LocalLog> findOnline(TopicPartition partition) {
        requireOnline(partition);
        return Optional.ofNullable(logs.get(partition));
    }

    @GuardedBy("this")
    private void requireRunning() {
        if (stopped != null) {
            throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "This broker is stopping.");
        }
    }

    private void requireOnline(TopicPartition partition) {
        if (isOffline(partition)) {
            throw new ApiException(
                    ErrorCode.KAFKA_STORAGE_ERROR,
                    "The log directory of " + partition + " is offline after an I/O failure.");
        }
    }

    private void onFailure(DirectoryLogs home) {
        boolean report = loaded;
        context.scheduler().diskWorkers().execute(() -> {
            if (report) {
                listener.onDirectoryFailed(
                        home.directory().path(),
                        home.current().stream()
                                .map(LocalLog::partition)
                                .sorted()
                                .toList(),
                        directories.stream().noneMatch(LogDirectory::isOnline));
            }
            home.all().forEach(log -> log.close(false));
        });
    }

    private void release() {
        context.files().closeAll();
        locks.close();
    }
}
