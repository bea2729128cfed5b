package io.rookery.cli.topic;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.runtime.Environment;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.runtime.Scheduler;
import io.rookery.runtime.Stages;
import io.rookery.runtime.SystemClock;
import io.rookery.runtime.ThreadScheduler;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.TieredStorageSettings;
import io.rookery.settings.ZooKeeperSettings;
import io.rookery.tiering.store.ObjectStore;
import io.rookery.tiering.store.ObjectStoreException;
import io.rookery.tiering.store.open.RemoteStorage;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import picocli.CommandLine.Option;

/** Where a command finds remote storage, and how it logs in there. */
final class RemoteStorageOptions {
    /** An open store, with the threads that it needs. */
    record Session(ObjectStore store, Scheduler scheduler) implements AutoCloseable {
        /** The action completes the sentence "Cannot ...", should it fail. */
        <T> T await(CompletionStage<T> answer, String action) {
            try {
                return answer.toCompletableFuture().join();
            } catch (CompletionException failure) {
                throw Stages.cause(failure) instanceof ObjectStoreException cause
                        ? new CommandException("Cannot " + action + ". " + cause.getMessage(), cause)
                        : failure;
            }
        }

        @Override
        public void close() {
            try (scheduler) {
                store.close();
            }
        }
    }

    @Option(
            names = "--broker-config",
            paramLabel = "FILE",
            description = "A broker's server.properties, for rookery.remote.url and its credentials.")
    Optional<Path> file = Optional.empty();

    @Option(
            names = "--remote-url",
            paramLabel = "URL",
            description = "The brokers' rookery.remote.url. It wins over the file.")
    Optional<String> url = Optional.empty();

    Session open(Console console) {
        Map<String, String> given = new TreeMap<>(
                file.map(path -> BrokerSettings.read(path, Map.of())).orElse(Map.of()));
        url.ifPresent(text -> given.put(TieredStorageSettings.URL.name(), text));
        if (given.getOrDefault(TieredStorageSettings.URL.name(), "").isBlank()) {
            throw console.wrongUse(
                    "Name the store with --remote-url, or with a --broker-config that has rookery.remote.url");
        }
        given.put(TieredStorageSettings.SYSTEM_ENABLED.name(), "true");
        // No settings pass their check without it. Nothing connects there.
        given.putIfAbsent(ZooKeeperSettings.CONNECT.name(), "localhost:2181");
        RemoteStorage storage = RemoteStorage.of(BrokerSettings.of(given)).orElseThrow();
        var environment = new Environment(new SystemClock(), new ThreadScheduler("rookery", 1), new SecureRandom());
        return new Session(storage.open(new FileSystemDisk(), environment), environment.scheduler());
    }
}
