package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import io.rookery.cli.plan.PlannedReassignment;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show the moves that are running, and what blocks any.",
        footer = {"%nExample:", "  rookery reassign status --wait"})
final class ReassignStatusCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(
            names = "--wait",
            description =
                    "Show progress until they end, then elect their preferred leaders and remove the throttles that rookery has set.")
    boolean await;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            List<PlannedReassignment> moves = new ReassignmentCalls(connection).running();
            var table = new Table("TOPIC", "PARTITION", "FROM", "TO", "BYTES-COPIED", "BYTES-LEFT", "BLOCKED");
            if (!moves.isEmpty()) {
                ProgressSample sample = ProgressSample.take(connection, moves);
                moves = moves.stream().map(sample::measured).toList();
                moves.forEach(move -> table.add(
                        move.partition().topic(),
                        move.partition().partition(),
                        move.from(),
                        move.to(),
                        new ByteSize(sample.bytesCopied(move)),
                        new ByteSize(sample.bytesLeft(move)),
                        sample.obstacle(move)));
            }
            console.show(table, moves.isEmpty() ? "No partition is moving." : table);
            if (await) {
                var mover = new ReassignmentRunner(connection, console);
                mover.follow(moves);
                mover.preferLeadersOf(moves);
                console.tell("Done.");
            }
        }
    }
}
