package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.healing.plan.ReassignmentPlanner;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rookery rebalance}. */
@Command(
        name = "rebalance",
        header = "Even out replicas, leaders, traffic and bytes, and wait until that is done.",
        description =
                "It first spreads partitions over more racks and relieves full disks. As far as racks, disks and the sizes of partitions allow, brokers then end within one replica and one leader of each other, and close to the mean in traffic and bytes. Drained brokers get nothing.",
        footer = {"%nExample:", "  rookery rebalance --dry-run"})
public final class RebalanceCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    ReassignmentOptions options;

    @Mixin
    PlanApproval approval;

    @Mixin
    TrafficOptions traffic;

    @Override
    public void run() {
        traffic.check(console);
        try (AdminConnection connection = cluster.connect()) {
            ClusterLayoutReader snapshot = traffic.measure(connection, console).takeLayout();
            List<PlannedReassignment> planned = ReassignmentPlanner.rebalance(snapshot.layout());
            List<PlannedReassignment> reassignments = snapshot.merge(planned, running -> true);
            PlanView.show(console, snapshot.layout(), reassignments, options.dryRun);
            if (!options.dryRun) {
                approval.require(connection, console, planned);
                var runner = new ReassignmentRunner(connection, console);
                runner.complete(reassignments, options.throttle);
                runner.preferLeaders(partition -> true);
                boolean isEven = ReassignmentPlanner.rebalance(snapshot.layout().after(planned))
                        .isEmpty();
                console.tell(
                        isEven
                                ? "The cluster is balanced."
                                : "That was all that fitted on the disks at once. Run the command again in a minute, when the old replicas are deleted.");
            }
        }
    }
}
