package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import io.rookery.healing.plan.PlannedReassignment;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show the reassignments that are running, and what blocks any.",
        footer = {"%nExample:", "  rookery reassign status --wait"})
final class ReassignStatusCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(names = "--wait", description = "Show progress until they end, then elect their preferred leaders.")
    boolean await;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            List<PlannedReassignment> reassignments = new ReassignmentCalls(connection).running();
            var table = new Table("TOPIC", "PARTITION", "FROM", "TO", "BYTES-COPIED", "BYTES-LEFT", "BLOCKED");
            if (!reassignments.isEmpty()) {
                ProgressSample sample = ProgressSample.take(connection, reassignments);
                reassignments = reassignments.stream().map(sample::measured).toList();
                reassignments.forEach(reassignment -> table.add(
                        reassignment.partition().topic(),
                        reassignment.partition().partition(),
                        reassignment.from(),
                        reassignment.to(),
                        new ByteSize(sample.bytesCopied(reassignment)),
                        new ByteSize(sample.bytesLeft(reassignment)),
                        sample.obstacle(reassignment)));
            }
            console.show(table, reassignments.isEmpty() ? "No partition is being reassigned." : table);
            if (await) {
                var runner = new ReassignmentRunner(connection, console);
                runner.follow(reassignments);
                runner.preferLeadersOf(reassignments);
                console.tell("Done.");
            }
        }
    }
}
