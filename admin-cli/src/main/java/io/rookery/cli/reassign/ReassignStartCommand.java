package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.fromClient;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.healing.plan.PlannedReassignment;
import io.rookery.protocol.TopicPartition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "start",
        header = "Start reassignments, from options or from Kafka's plan file.",
        description =
                "More or fewer replicas than now change the replication factor. A partition that is being reassigned gets a new target. A plan with any fault is refused whole.",
        footer = {"%nExample:", "  rookery reassign start --plan plan.json --throttle 50MB --wait"})
final class ReassignStartCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    ReassignmentOptions options;

    @Option(
            names = "--plan",
            paramLabel = "FILE",
            description = "Kafka's reassignment JSON, instead of --topic and --replicas.")
    Optional<Path> plan = Optional.empty();

    @Option(names = "--topic", paramLabel = "NAME", description = "The topic to reassign.")
    Optional<String> topic = Optional.empty();

    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Only these partitions of it.")
    List<Integer> partitions = new ArrayList<>();

    @Option(
            names = "--replicas",
            paramLabel = "ID",
            split = ",",
            description = "The brokers for its replicas, the preferred leader first.")
    List<Integer> replicas = new ArrayList<>();

    @Option(
            names = "--wait",
            description = "Show progress until the reassignments end, then elect the preferred leaders.")
    boolean await;

    @Override
    public void run() {
        if (plan.isPresent()
                ? topic.isPresent() || !partitions.isEmpty() || !replicas.isEmpty()
                : topic.isEmpty() || replicas.isEmpty()) {
            throw console.wrongUse("Give either --plan, or --topic and --replicas");
        }
        Optional<List<TargetReplicas>> fromFile = plan.map(PlanFile::read);
        try (AdminConnection connection = cluster.connect()) {
            List<TargetReplicas> targets = fromFile.orElseGet(() -> fromOptions(connection));
            Set<TopicPartition> named =
                    targets.stream().map(TargetReplicas::partition).collect(Collectors.toSet());
            ClusterLayoutReader snapshot = ClusterLayoutReader.take(connection);
            List<PlannedReassignment> reassignments = snapshot.merge(
                    TargetReplicas.toReassignments(targets, snapshot), running -> named.contains(running.partition()));
            var directories = DirectoryChoices.check(
                    connection, targets, snapshot.layout().running());
            PlanView.show(console, snapshot.layout(), reassignments, options.dryRun);
            if (!directories.wanted().isEmpty()) {
                console.note("The plan also chooses the log directories of %d replicas."
                        .formatted(directories.wanted().size()));
            }
            if (!options.dryRun) {
                carryOut(new ReassignmentRunner(connection, console).takingOver(), reassignments, directories, named);
            }
        }
    }

    private void carryOut(
            ReassignmentRunner runner,
            List<PlannedReassignment> reassignments,
            DirectoryChoices directories,
            Set<TopicPartition> named) {
        directories.apply();
        if (await) {
            runner.complete(reassignments, options.throttle);
            runner.preferLeaders(named::contains);
            directories.complete();
            console.tell("Done.");
        } else if (!reassignments.isEmpty()) {
            runner.start(reassignments, options.throttle);
            console.tell("Started. 'rookery reassign status --wait' follows the reassignments.");
        }
    }

    private List<TargetReplicas> fromOptions(AdminConnection connection) {
        return connection.partitions(topic.orElseThrow(), partitions).stream()
                .map(partition -> new TargetReplicas("--replicas", fromClient(partition.id()), replicas, Map.of()))
                .toList();
    }
}
