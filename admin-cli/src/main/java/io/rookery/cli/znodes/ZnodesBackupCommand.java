package io.rookery.cli.znodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Words;
import io.rookery.cli.takeover.BrokerConfigFile;
import io.rookery.registry.Registry;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.MetadataCopyFile;
import io.rookery.registry.backup.ZooKeeperStatus;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code rookery znodes backup}. */
@Command(
        name = "backup",
        header = "Write the cluster's metadata from ZooKeeper to a file.",
        description = "The file holds users' keys and stored passwords, so only its owner can read it.",
        footer = {"%nExample:", "  rookery znodes backup server.properties --to metadata.json"})
final class ZnodesBackupCommand implements Runnable {
    @Mixin
    BrokerConfigFile broker;

    @Mixin
    Console console;

    @Option(names = "--to", required = true, paramLabel = "BACKUP", description = "The file to write or replace.")
    Path target;

    @Override
    public void run() {
        BrokerSettings settings = broker.settings();
        var disk = new FileSystemDisk();
        var file = new MetadataCopyFile(disk, target);
        Optional<MetadataCopy> earlier = readEarlier(file);
        MetadataCopy copy = BrokerConfigFile.ask(
                        settings,
                        BrokerConfigFile.LONG_PATIENCE,
                        registry -> requireNotBehind(earlier, registry)
                                .thenCompose(checked -> MetadataCopy.take(registry, System.currentTimeMillis())))
                .orElseThrow(() -> new CommandException(
                        "ZooKeeper at %s has no cluster, so nothing was written. Correct zookeeper.connect."
                                .formatted(settings.zooKeeperConnect())));
        try {
            file.write(copy);
        } catch (IOException failure) {
            throw new CommandException(
                    "Cannot write %s: %s. Give a file in a folder that you can write to.".formatted(target, failure),
                    failure);
        }
        int topics = copy.topics().size();
        console.show(
                Json.object(
                        "cluster_id",
                        copy.cluster().id(),
                        "topics",
                        topics,
                        "znodes",
                        copy.nodes().size(),
                        "file",
                        target.toString()),
                "Wrote %s of cluster %s, with its settings, ACLs and users, to %s."
                        .formatted(Words.count(topics, "topic"), copy.cluster().id(), target));
    }

    private Optional<MetadataCopy> readEarlier(MetadataCopyFile file) {
        try {
            // An empty file is what mktemp leaves.
            return file.disk().status(target).filter(found -> found.size() > 0).isPresent()
                    ? file.read()
                    : Optional.empty();
        } catch (IOException other) {
            throw new CommandException(
                    "Will not replace %s: %s. Delete it, or give another name.".formatted(target, other.getMessage()),
                    other);
        }
    }

    // A nightly job must not replace the last good backup with the accident that it was made for.
    private CompletionStage<Void> requireNotBehind(Optional<MetadataCopy> earlier, Registry registry) {
        return earlier.map(copy -> copy.compareWith(registry).thenAccept(status -> {
                    if (status != ZooKeeperStatus.CURRENT && status != ZooKeeperStatus.RESTORED) {
                        throw new CommandException(
                                "Will not replace %s, which holds metadata that this ZooKeeper lacks. Restore from it, or give another name."
                                        .formatted(target));
                    }
                }))
                .orElseGet(() -> completedFuture(null));
    }
}
