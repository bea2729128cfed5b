package io.rookery.cli.heal;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.protocol.message.AlterHealingRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "resume",
        header = "Let the controller rebuild and balance again.",
        description =
                "The time of the pause counts towards rookery.heal.after.ms, so the replicas of a broker that is still gone may be rebuilt at once.",
        footer = {"%nExample:", "  rookery heal resume"})
final class HealResumeCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            new ControllerCalls(connection)
                    .alterHealing(AlterHealingRequest.builder().resume(true), "resume healing");
            console.show(Json.object("paused", false), "Rebuilding and balancing are no longer paused.");
        }
    }
}
