package io.rookery.cli.cluster;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.ElectionCalls;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "elect",
        header = "Hand each partition to its preferred leader, the first of its replicas.",
        description = "Exits with 1 if a partition that needs an election cannot have one.",
        footer = {"%nExample:", "  rookery leaders elect --topic orders"})
final class ElectCommand implements Callable<Integer> {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(names = "--topic", paramLabel = "NAME", description = "Default: all topics")
    Optional<String> topic = Optional.empty();

    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Only these partitions of the topic.")
    List<Integer> partitions = new ArrayList<>();

    @Option(
            names = "--unclean",
            description =
                    "Instead, give the topic's offline partitions any running replica as their leader. The records that it lacks are lost.")
    boolean unclean;

    @Override
    public Integer call() {
        if (topic.isEmpty() && (unclean || !partitions.isEmpty())) {
            throw console.wrongUse((unclean ? "--unclean" : "--partition") + " needs --topic");
        }
        try (AdminConnection connection = cluster.connect()) {
            Set<TopicPartition> needy =
                    topic
                            .map(name -> connection.partitions(name, partitions))
                            .orElseGet(connection::allPartitions)
                            .stream()
                            .filter(partition -> unclean ? partition.leader().isEmpty() : !partition.isLedByPreferred())
                            .map(DescribedPartition::id)
                            .collect(Collectors.toSet());
            ElectionCalls.Outcome outcome =
                    new ElectionCalls(connection).hold(unclean ? ElectionType.UNCLEAN : ElectionType.PREFERRED, needy);
            var table = new Table("TOPIC", "PARTITION", "ELECTED", "REASON");
            outcome.elected()
                    .forEach(partition -> table.add(partition.topic(), partition.partition(), true, Optional.empty()));
            outcome.refused()
                    .forEach((partition, reason) -> table.add(partition.topic(), partition.partition(), false, reason));
            console.show(table, table.size() == 0 ? "No partition needs an election." : table);
            return outcome.refused().isEmpty() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }
}
