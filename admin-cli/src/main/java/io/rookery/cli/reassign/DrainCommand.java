package io.rookery.cli.reassign;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Words;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.healing.plan.ReassignmentPlanner;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.AlterHealingRequest;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code rookery drain}. */
@Command(
        name = "drain",
        header = "Move every replica off brokers, and wait until they are empty.",
        description =
                "Internal topics are included, and a broker may be down. Each replica goes to the least loaded broker that has room for it, in the rack that its partition uses least. The brokers then stay empty, also after a restart, until --undo gives them back.",
        footer = {"%nExample:", "  rookery drain 4 --throttle 50MB"})
public final class DrainCommand implements Runnable {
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

    @Parameters(paramLabel = "ID", arity = "1..*", description = "All the brokers that are to be empty.")
    SortedSet<Integer> leaving = new TreeSet<>();

    @Option(
            names = "--undo",
            description =
                    "Give drained brokers back, so that they get replicas again. It moves none: 'rookery rebalance' does.")
    boolean undo;

    @Override
    public void run() {
        if (!undo) {
            drain();
        } else if (options.dryRun || options.throttle.isPresent() || traffic.seconds.isPresent()) {
            throw console.wrongUse("--undo moves nothing, so it cannot go with --dry-run, --throttle or --measure");
        } else {
            giveBack();
        }
    }

    private void giveBack() {
        try (AdminConnection connection = cluster.connect()) {
            var controller = new ControllerCalls(connection);
            String action = "give " + names() + " back";
            List<Integer> drained = controller.requireHealing(action).drained();
            leaving.stream().filter(id -> !drained.contains(id)).findFirst().ifPresent(id -> {
                throw new CommandException(
                        "Broker %d is not drained, so nothing was given back. 'rookery heal status' lists the drained brokers."
                                .formatted(id));
            });
            controller.alterHealing(AlterHealingRequest.builder().giveBack(List.copyOf(leaving)), action);
            console.show(
                    Json.object("given_back", leaving),
                    "New replicas may go to %s again. 'rookery rebalance' moves existing ones there."
                            .formatted(names()));
        }
    }

    /** Before anything is moved, so that no new topic refills them meanwhile. */
    private void keepEmpty(AdminConnection connection) {
        var controller = new ControllerCalls(connection);
        if (controller.abilities().heals()) {
            controller.alterHealing(AlterHealingRequest.builder().drain(List.copyOf(leaving)), "drain " + names());
            console.note("New replicas avoid %s until 'rookery drain --undo'.".formatted(names()));
        } else {
            console.note(
                    "The controller runs Kafka or an earlier Rookery, which cannot keep a broker empty. Stop %s after the drain, or new topics may go there."
                            .formatted(names()));
        }
    }

    private String names() {
        return (leaving.size() == 1 ? "broker " : "brokers ") + Words.some(leaving);
    }

    private void drain() {
        traffic.check(console);
        try (AdminConnection connection = cluster.connect()) {
            LoadReader load = traffic.measure(connection, console);
            ClusterLayoutReader snapshot = load.takeLayout();
            requireKnown(snapshot);
            List<PlannedReassignment> planned = ReassignmentPlanner.drain(snapshot.layout(), leaving);
            List<PlannedReassignment> reassignments = snapshot.merge(planned, this::isLeaving);
            PlanView.show(console, snapshot.layout(), reassignments, options.dryRun);
            if (!options.dryRun) {
                approval.require(connection, console, planned);
                keepEmpty(connection);
                empty(connection, load, reassignments);
                console.tell("No replica is left on " + names() + ".");
            }
        }
    }

    private void empty(AdminConnection connection, LoadReader load, List<PlannedReassignment> first) {
        var runner = new ReassignmentRunner(connection, console);
        Set<TopicPartition> reassigned = new HashSet<>();
        List<PlannedReassignment> reassignments = first;
        do {
            runner.complete(reassignments, options.throttle);
            reassignments.forEach(reassignment -> reassigned.add(reassignment.partition()));
            // A topic that was created meanwhile may have replicas here.
            ClusterLayoutReader snapshot = load.takeLayout();
            reassignments =
                    snapshot.merge(ReassignmentPlanner.drain(snapshot.layout(), leaving), this::isLeaving).stream()
                            .filter(reassignment -> !reassigned.contains(reassignment.partition()))
                            .toList();
        } while (!reassignments.isEmpty());
        // All of them: the reassignments that ended while no command was waiting cannot be told from the rest.
        runner.preferLeaders(partition -> true);
    }

    private boolean isLeaving(PlannedReassignment reassignment) {
        return !Collections.disjoint(reassignment.from(), leaving);
    }

    /** A mistyped id must not pass for an empty broker. */
    private void requireKnown(ClusterLayoutReader snapshot) {
        SortedSet<Integer> known = snapshot.layout().running();
        known.addAll(snapshot.layout().down());
        snapshot.running().forEach(reassignment -> known.addAll(reassignment.from()));
        if (!known.containsAll(leaving)) {

            throw new CommandException(
                    "Broker %d is not running and has no replicas, so there is nothing to drain. The brokers are %s."
                            .formatted(
                                    leaving.stream()
                                            .filter(id -> !known.contains(id))
                                            .findFirst()
                                            .orElseThrow(),
                                    Words.some(known)));
        }
    }
}
