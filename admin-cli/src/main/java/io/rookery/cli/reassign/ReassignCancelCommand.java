package io.rookery.cli.reassign;

import static io.rookery.cli.client.TopicPartitions.fromClient;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.TopicPartition;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cancel",
        header = "Cancel reassignments, and return their partitions to the old replicas.",
        description =
                "A rebuild or a balancing move starts again, unless healing is paused: see 'rookery heal pause'. A partition that was growing to the default number of replicas stays as it was.",
        footer = {"%nExample:", "  rookery reassign cancel --topic orders"})
final class ReassignCancelCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(names = "--all", description = "Every reassignment in the cluster.")
    boolean all;

    @Option(names = "--plan", paramLabel = "FILE", description = "The partitions in Kafka's reassignment JSON.")
    Optional<Path> plan = Optional.empty();

    @Option(names = "--topic", paramLabel = "NAME", description = "The partitions of this topic.")
    Optional<String> topic = Optional.empty();

    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Only these partitions of it.")
    List<Integer> partitions = new ArrayList<>();

    @Override
    public void run() {
        if (Collections.frequency(List.of(all, plan.isPresent(), topic.isPresent()), true) != 1
                || (topic.isEmpty() && !partitions.isEmpty())) {
            throw console.wrongUse("Give one of --all, --plan, and --topic with or without --partition");
        }
        Set<TopicPartition> named = new HashSet<>();
        plan.map(PlanFile::read).ifPresent(targets -> targets.forEach(target -> named.add(target.partition())));
        var table = new Table("TOPIC", "PARTITION", "REPLICAS");
        try (AdminConnection connection = cluster.connect()) {
            topic.ifPresent(name -> connection
                    .partitions(name, partitions)
                    .forEach(partition -> named.add(fromClient(partition.id()))));
            var reassignments = new ReassignmentCalls(connection);
            reassignments
                    .cancel(reassignments.running().stream()
                            .filter(reassignment -> all || named.contains(reassignment.partition()))
                            .toList())
                    .forEach(reassignment -> table.add(
                            reassignment.partition().topic(),
                            reassignment.partition().partition(),
                            reassignment.from()));
        }
        if (table.size() == 0) {
            console.show(table, "There is no such reassignment to cancel.");
        } else {
            console.show(table, table, "Cancelled " + Words.count(table.size(), "reassignment") + ".");
        }
    }
}
