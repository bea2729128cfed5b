package io.rookery.cli.heal;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.protocol.message.AlterHealingRequest;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "pause",
        header = "Stop the controller from rebuilding and balancing, for maintenance.",
        description =
                "The pause lasts until 'rookery heal resume', whoever is the controller. Reassignments that are running go on, and 'rookery reassign cancel' ends them. Elections, leader hand-overs and the repair of damaged records are not paused.",
        footer = {"%nExample:", "  rookery heal pause --reason \"rack b is being rewired\""})
final class HealPauseCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(
            names = "--reason",
            paramLabel = "TEXT",
            description = "One line, for whoever finds the pause in 'rookery heal status'.")
    String reason = "";

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            new ControllerCalls(connection)
                    .alterHealing(AlterHealingRequest.builder().pause(reason), "pause healing");
            console.show(
                    Json.object("paused", true), "Rebuilding and balancing are paused until 'rookery heal resume'.");
        }
    }
}
