package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.healing.plan.PartitionPlacement;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Decides whether a plan of the planner's is carried out. */
final class PlanApproval {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first. Only a terminal is ever asked.")
    boolean yes;

    /** Returns if the reassignments may start. */
    void require(AdminConnection connection, Console console, List<PlannedReassignment> planned) {
        if (planned.isEmpty()) {
            return;
        }
        if (!yes && console.isInteractive() && !console.ask("Go ahead?")) {
            throw new CommandException("Nothing was reassigned.");
        }
        // The question may have waited for hours, and even a fresh plan may come from a broker that lagged.
        Map<TopicPartition, PartitionPlacement> now =
                ClusterLayoutReader.take(connection).placements();
        for (PlannedReassignment reassignment : planned) {
            PartitionPlacement placement = now.get(reassignment.partition());
            if (placement == null || !placement.replicas().equals(reassignment.from())) {
                throw new CommandException(
                        "%s has changed since the plan was made. Nothing was reassigned; run the command again."
                                .formatted(reassignment.partition()));
            }
        }
        console.note(
                "Reassigning. If this is interrupted the reassignments go on, and the same command takes them up again.");
    }
}
