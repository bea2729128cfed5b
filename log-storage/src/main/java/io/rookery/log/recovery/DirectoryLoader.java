package io.rookery.log.recovery;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.log.LogConfig;
import io.rookery.log.checkpoint.CheckpointedOffsets;
import io.rookery.log.checkpoint.CleanShutdownFile;
import io.rookery.log.directory.FutureLogName;
import io.rookery.log.directory.LogDirectory;
import io.rookery.log.directory.StorageContext;
import io.rookery.log.directory.TopicIdFile;
import io.rookery.log.local.DirectoryLogs;
import io.rookery.log.stray.StrayLog;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.runtime.DiskShortage;
import io.rookery.runtime.Stages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the logs of one directory side by side. An I/O failure takes it offline; any other fails the stage. */
public record DirectoryLoader(
        LockedDirectory found, DirectoryLogs home, FutureLogResolver futures, Function<String, LogConfig> configs) {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryLoader.class);
    private static final long ROOM_WAIT_MILLIS = 10_000;

    /** Yields what the last stop left, if that was clean. */
    public CompletionStage<Optional<CleanShutdownFile>> load() {
        StorageContext context = directory().context();
        long startMillis = context.clock().monotonicMillis();
        try {
            CheckpointedOffsets stored = CheckpointedOffsets.read(context.disk(), found.path());
            Optional<CleanShutdownFile> cleanShutdown = CleanShutdownFile.take(context.disk(), found.path());
            boolean clean = cleanShutdown.isPresent();
            Map<TopicPartition, Path> paths = logsToLoad();
            // Not after the loads, which may wait for the room that this frees.
            found.deleted()
                    .forEach(name ->
                            directory().deleter().removeLater(found.path().resolve(name), 0));
            List<CompletableFuture<Void>> loads = new ArrayList<>();
            for (Map.Entry<TopicPartition, Path> log : paths.entrySet()) {
                TopicPartition partition = log.getKey();
                var loader =
                        new LogLoader(home, partition, log.getValue(), configs.apply(partition.topic()), stored, clean);
                loads.add(load(partition, loader, found.listings().remove(log.getValue())));
            }
            return Stages.all(loads)
                    .thenRun(() -> directory().runIfOpen(() -> finish(stored, clean, startMillis)))
                    .thenApply(done -> cleanShutdown);
        } catch (IOException failure) {
            directory().fail(failure);
            return completedFuture(Optional.empty());
        }
    }

    /** Only the repair of a log needs room. Without that it waits: the log can be neither served nor left out. */
    private CompletableFuture<Void> load(TopicPartition partition, LogLoader loader, @Nullable LogListing listing) {
        return CompletableFuture.supplyAsync(
                        () -> tryToLoad(loader, listing),
                        directory().context().scheduler().diskWorkers())
                .thenCompose(done -> {
                    if (done) {
                        return completedFuture(null);
                    }
                    LOG.warn("The start waits for room in {} to repair {}. Free some space.", found.path(), partition);
                    var paused = new CompletableFuture<Void>();
                    directory().context().scheduler().after(ROOM_WAIT_MILLIS, () -> paused.complete(null));
                    return paused.thenCompose(over -> load(partition, loader.afresh(), null));
                });
    }

    private boolean tryToLoad(LogLoader loader, @Nullable LogListing listing) {
        try {
            if (directory().isOnline()) {
                home.add(listing == null ? loader.load() : loader.load(listing));
            }
        } catch (IOException failure) {
            if (DiskShortage.isOfRoom(failure)) {
                directory().runIfOpen(loader::abandon);
                return false;
            }
            directory().fail(failure);
        }
        return true;
    }

    private Map<TopicPartition, Path> logsToLoad() throws IOException {
        Map<TopicPartition, Path> paths = new LinkedHashMap<>();
        found.partitions().forEach(partition -> paths.put(partition, directory().pathOf(partition)));
        for (String name : found.strays()) {
            home.strays().adopt(found.path().resolve(name));
        }
        for (FutureLogName future : found.futures()) {
            switch (futures.actionFor(future)) {
                case RESUME -> paths.put(future.partition(), future.path());
                case PROMOTE -> paths.put(future.partition(), promote(future));
                case DISCARD -> directory().deleter().discard(future.partition(), future.path(), 0);
                case SET_ASIDE -> setAside(future);
            }
        }
        directory().syncNames();
        return paths;
    }

    private void setAside(FutureLogName future) throws IOException {
        Uuid topicId = TopicIdFile.read(directory().context().disk(), future.path());
        home.strays()
                .add(
                        future.path(),
                        home.strays()
                                .plan(future.partition(), topicId, StrayLog.Cause.TRUNCATED, StrayLog.Offsets.UNKNOWN));
    }

    private Path promote(FutureLogName future) throws IOException {
        Path path = directory().pathOf(future.partition());
        LOG.info("{} is the only copy of its log that is left, and becomes {}", future.path(), path);
        directory().context().disk().rename(future.path(), path);
        directory().onNamesChanged();
        return path;
    }

    private void finish(CheckpointedOffsets stored, boolean clean, long startMillis) throws IOException {
        directory().checkpoints().begin(stored);
        home.lastFetches().load();
        directory().freeSpace().refresh();
        if (!found.strays().isEmpty()) {
            LOG.warn(
                    "{} holds {} logs that were set aside. See `rookery stray list`.",
                    found.path(),
                    found.strays().size());
        }
        if (!found.foreign().isEmpty()) {
            LOG.warn(
                    "{} directories in {} are not served and are left as they are, such as {}",
                    found.foreign().size(),
                    found.path(),
                    found.foreign().get(0));
        }
        if (!found.partitions().isEmpty()) {
            LOG.info(
                    "Loaded {} logs from {} in {} ms, after {}",
                    found.partitions().size(),
                    found.path(),
                    directory().context().clock().monotonicMillis() - startMillis,
                    clean ? "a clean stop" : "a crash");
        }
    }

    private LogDirectory directory() {
        return home.directory();
    }
}
