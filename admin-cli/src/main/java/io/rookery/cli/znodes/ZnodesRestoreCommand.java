package io.rookery.cli.znodes;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.backup.LocalCopies;
import io.rookery.broker.BrokerServer;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Words;
import io.rookery.cli.takeover.BrokerConfigFile;
import io.rookery.registry.backup.MetadataCopy;
import io.rookery.registry.backup.MetadataCopyFile;
import io.rookery.registry.backup.Restore;
import io.rookery.registry.backup.ZooKeeperStatus;
import io.rookery.runtime.FileSystemDisk;
import io.rookery.settings.BrokerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code rookery znodes restore}. */
@Command(
        name = "restore",
        header = "Rebuild an empty or stale ZooKeeper from a broker's copy of the metadata.",
        description =
                "Run it on a broker's machine, as the broker's user. Running brokers then exit, and every broker must be started again.",
        footer = {
            "%nExample:",
            "  rookery znodes restore server.properties",
            "  rookery znodes restore server.properties --from metadata.json --yes"
        })
final class ZnodesRestoreCommand implements Runnable {
    @Mixin
    BrokerConfigFile broker;

    @Mixin
    Console console;

    @Option(
            names = "--from",
            paramLabel = "BACKUP",
            description = "A file from 'rookery znodes backup', in place of the broker's own copy.")
    Optional<Path> backup = Optional.empty();

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first. Without a terminal, this is required.")
    boolean yes;

    @Override
    public void run() {
        BrokerSettings settings = broker.settings();
        MetadataCopy copy = chooseCopy(settings);
        Restore.Plan plan = BrokerConfigFile.ask(
                settings, BrokerConfigFile.LONG_PATIENCE, registry -> new Restore(registry, copy).plan());
        if (!isNeeded(plan, settings)) {
            show(
                    copy,
                    false,
                    plan.status() == ZooKeeperStatus.RESTORED
                            ? "Nothing has changed: ZooKeeper has been restored since " + copy + ". Start the brokers."
                            : "Nothing has changed: ZooKeeper is not behind " + copy
                                    + ". If a broker says that it is, restore from that broker's copy.");
            return;
        }
        describe(plan, copy, settings);
        if (!yes && (!console.isInteractive() || !console.ask("Restore it?"))) {
            throw new CommandException("Nothing has changed. Give --yes to restore without being asked.");
        }
        BrokerConfigFile.ask(settings, BrokerConfigFile.LONG_PATIENCE, registry -> {
            var restore = new Restore(registry, copy);
            // The question may have waited for hours.
            return restore.plan().thenCompose(now -> {
                if (!isNeeded(now, settings)) {
                    throw new CommandException("Nothing has changed, as ZooKeeper has been mended meanwhile.");
                }
                return BrokerServer.secretNodes(settings, registry)
                        .map(secrets -> secrets.closeAsIn(copy))
                        .orElseGet(() -> completedFuture(null))
                        .thenCompose(closed -> restore.run(System.currentTimeMillis()));
            });
        });
        show(
                copy,
                true,
                "Restored. Now start every broker: a partition gets its leader once all its replicas are back.");
    }

    private MetadataCopy chooseCopy(BrokerSettings settings) {
        var disk = new FileSystemDisk();
        List<Path> directories = settings.locateLogs(disk).logDirectories();
        Optional<MetadataCopy> own = new LocalCopies(disk, directories).readNewest();
        if (backup.isEmpty()) {
            return own.orElseThrow(() -> new CommandException(
                    "There is no readable %s in %s. Run this as the broker's user on a broker's machine, or give --from with a backup."
                            .formatted(LocalCopies.FILE, Words.some(directories))));
        }
        try {
            MetadataCopy copy = new MetadataCopyFile(disk, backup.get())
                    .read()
                    .orElseThrow(() -> new IOException("there is no such file"));
            own.filter(newer -> newer.cluster().id().equals(copy.cluster().id())
                            && newer.savedMillis() > copy.savedMillis())
                    .ifPresent(newer -> console.note(
                            "This broker has " + newer + ", which is newer. Leave out --from to use that."));
            return copy;
        } catch (IOException failure) {
            throw new CommandException(
                    "Cannot use %s: %s. Give a file that 'rookery znodes backup' wrote."
                            .formatted(backup.get(), failure.getMessage()),
                    failure);
        }
    }

    private static boolean isNeeded(Restore.Plan plan, BrokerSettings settings) {
        if (plan.status() == ZooKeeperStatus.OTHER_CLUSTER) {
            throw new CommandException(
                    "Nothing has changed, as ZooKeeper at %s holds another cluster. Correct zookeeper.connect. If a new broker founded that cluster by mistake, stop it and empty ZooKeeper first."
                            .formatted(settings.zooKeeperConnect()));
        }
        boolean needed = plan.status() != ZooKeeperStatus.CURRENT && plan.status() != ZooKeeperStatus.RESTORED;
        if (needed && !plan.kafkaBrokers().isEmpty()) {
            throw new CommandException(
                    "Nothing has changed, as Kafka would not notice a restore, and is registered on these brokers: %s. Stop them, and wait for their sessions to end."
                            .formatted(Words.some(plan.kafkaBrokers())));
        }
        return needed;
    }

    private void describe(Restore.Plan plan, MetadataCopy copy, BrokerSettings settings) {
        console.note("ZooKeeper at %s will be given %s: cluster %s, with %s."
                .formatted(
                        settings.zooKeeperConnect(),
                        copy,
                        copy.cluster().id(),
                        Words.count(copy.topics().size(), "topic")));
        if (!plan.droppedTopics().isEmpty()) {
            console.note("It will lose the topics that the copy lacks: " + Words.some(plan.droppedTopics())
                    + ". No log of theirs is deleted.");
        }
        console.note("Brokers that are running will exit, and must be started again.");
    }

    private void show(MetadataCopy copy, boolean restored, String sentence) {
        console.show(
                Json.object(
                        "restored",
                        restored,
                        "cluster_id",
                        copy.cluster().id(),
                        "copy_time",
                        Instant.ofEpochMilli(copy.savedMillis()).toString()),
                sentence);
    }
}
