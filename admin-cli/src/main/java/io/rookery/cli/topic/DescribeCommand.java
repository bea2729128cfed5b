package io.rookery.cli.topic;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.Connection;
import io.rookery.cli.console.Table;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "describe",
        header = "Show the leader and the replicas of each partition.",
        footer = {"%nExample:", "  rookery topic describe orders"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DescribeCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Override
    public void run() {
        try (Connection connection = cluster.connect()) {
            table(connection.describe(name).partitions())
                    .print(command.commandLine().getOut());
        }
    }

    static Table table(List<TopicPartitionInfo> partitions) {
        var table = new Table("PARTITION", "LEADER", "REPLICAS", "IN-SYNC");
        for (TopicPartitionInfo partition : partitions) {
            Node leader = partition.leader();
            table.add(
                    partition.partition(),
                    leader == null || leader.isEmpty() ? "none" : leader.id(),
                    ids(partition.replicas()),
                    ids(partition.isr()));
        }
        return table;
    }

    private static String ids(List<Node> brokers) {
        return brokers.isEmpty() ? "none" : brokers.stream().map(Node::idString).collect(Collectors.joining(","));
    }
}
