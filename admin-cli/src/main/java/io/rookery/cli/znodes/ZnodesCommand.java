package io.rookery.cli.znodes;

import io.rookery.broker.BrokerServer;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Logging;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.registry.curator.CuratorRegistry;
import io.rookery.runtime.Stages;
import io.rookery.settings.BrokerSettings;
import io.rookery.settings.ZooKeeperSettings;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code rookery znodes}. */
@Command(
        name = "znodes",
        header = "Back up, restore or secure a cluster's znodes.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {
            ZnodesBackupCommand.class,
            ZnodesRestoreCommand.class,
            ZnodesCommand.Secure.class,
            ZnodesCommand.Open.class
        },
        footer = {"%nExample:", "  rookery znodes secure server.properties"})
public final class ZnodesCommand {

    @Command(
            name = "secure",
            header = "Give the existing znodes to the brokers' identity.",
            description =
                    "Every broker must already run with that identity and zookeeper.set.acl=true. It can be repeated.",
            footer = {"%nExample:", "  rookery znodes secure server.properties"})
    static final class Secure extends Change {
        @Override
        public void run() {
            change(true);
        }
    }

    @Command(
            name = "open",
            header = "Let everybody read and write the existing znodes again.",
            description = "It needs the brokers' identity, and zookeeper.set.acl=false. It can be repeated.",
            footer = {"%nExample:", "  rookery znodes open server.properties"})
    static final class Open extends Change {
        @Override
        public void run() {
            change(false);
        }
    }

    private abstract static class Change implements Runnable {
        @Parameters(paramLabel = "FILE", description = "The server.properties of a broker.")
        Path file;

        @Mixin
        Console console;

        void change(boolean secure) {
            Logging.showOnlyTrouble();
            BrokerSettings settings = BrokerSettings.load(file, Map.of());
            if (settings.get(ZooKeeperSettings.SET_ACL) != secure) {
                throw new CommandException(
                        "Nothing has changed, as new znodes would differ from the rest. First run every broker with zookeeper.set.acl=%s, which %s lacks."
                                .formatted(secure, file));
            }
            int count = resetRights(settings);
            console.show(
                    Json.object("secure", secure, "znodes", count),
                    "%s %d znodes.".formatted(secure ? "Secured" : "Opened", count));
        }

        private int resetRights(BrokerSettings settings) {
            try (CuratorRegistry registry = BrokerServer.connectToZooKeeper(settings)) {
                return new ClusterStore(registry)
                        .readClusterId()
                        .thenCompose(id -> {
                            if (id.isEmpty()) {
                                throw new CommandException(
                                        "ZooKeeper at %s has no cluster. Correct zookeeper.connect in %s."
                                                .formatted(settings.zooKeeperConnect(), file));
                            }
                            return registry.resetRights();
                        })
                        .toCompletableFuture()
                        .join();
            } catch (CompletionException failure) {
                throw new CommandException(String.valueOf(Stages.cause(failure).getMessage()), failure);
            }
        }
    }
}
