package io.rookery.cli.move;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.Connection;
import io.rookery.cli.console.Console;
import io.rookery.cli.plan.Move;
import io.rookery.cli.plan.Planner;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rookery rebalance}. */
@Command(
        name = "rebalance",
        header = "Even out replicas, leaders and bytes, and wait until that is done.",
        description =
                "As far as racks and the sizes of partitions allow, brokers end within one replica and one leader of each other, and within a tenth of the mean in bytes. No partition ends up in fewer racks.",
        footer = {"%nExample:", "  rookery rebalance --dry-run"})
public final class RebalanceCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    MoveOptions options;

    @Mixin
    Approval approval;

    @Override
    public void run() {
        try (Connection connection = cluster.connect()) {
            Survey survey = Survey.take(connection);
            List<Move> planned = Planner.rebalance(survey.layout());
            List<Move> moves = survey.merge(planned, running -> true);
            PlanView.show(console, survey.layout(), moves, options.dryRun);
            if (!options.dryRun) {
                approval.require(connection, console, planned);
                var mover = new Mover(connection, console);
                mover.complete(moves, options.throttle);
                mover.preferLeaders(partition -> true);
                console.tell("The cluster is balanced.");
            }
        }
    }
}
