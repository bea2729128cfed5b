package io.rookery.cli.takeover;

import io.rookery.broker.takeover.TakeoverProgress;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Words;
import io.rookery.registry.cluster.ClusterStore;
import io.rookery.settings.BrokerSettings;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code rookery takeover finish}. */
@Command(
        name = "finish",
        header = "Turn on the features that Kafka 3.9 cannot take back. There is no way back.",
        description =
                "They include the consumer protocol of KIP-848, routes, expiry and transaction version 2. Every broker that holds replicas must be running Rookery.",
        footer = {"%nExample:", "  rookery takeover finish /etc/kafka/server.properties"})
public final class TakeoverFinishCommand implements Runnable {
    private static final String WARNING =
            "There is no way back: once the takeover is finished, Kafka can never serve this cluster again.";

    @Mixin
    BrokerConfigFile broker;

    @Mixin
    Console console;

    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first. Without a terminal, this is required.")
    boolean yes;

    @Override
    public void run() {
        BrokerSettings settings = broker.settings();
        TakeoverProgress progress = broker.progress(settings);
        if (progress.finished()) {
            console.show(Json.object("finished", true, "changed", false), "The takeover was finished before.");
            return;
        }
        requireOnlyRookery(progress);
        console.note(WARNING);
        if (!yes) {
            if (!console.isInteractive() || !console.ask("Finish it?")) {
                throw new CommandException("Nothing has changed. Give --yes to finish without being asked.");
            }
            // The question may have waited for hours.
            requireOnlyRookery(broker.progress(settings));
        }
        BrokerConfigFile.ask(settings, registry -> new ClusterStore(registry).turnFeaturesOn());
        console.show(
                Json.object("finished", true, "changed", true),
                "The takeover is finished. Clients find the new features when they next connect.");
    }

    private static void requireOnlyRookery(TakeoverProgress progress) {
        List<Integer> kafka = progress.running(TakeoverProgress.Software.KAFKA);
        if (!kafka.isEmpty()) {
            throw new CommandException("Nothing has changed, as Kafka still runs on these brokers: " + Words.some(kafka)
                    + ". Start Rookery in its place first.");
        }
        if (!progress.canFinish()) {
            throw new CommandException("Nothing has changed, as these brokers are down and may come back as Kafka: "
                    + Words.some(progress.running(TakeoverProgress.Software.DOWN))
                    + ". Start Rookery on them, or drain them.");
        }
    }
}
