package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.OptionBounds;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "add-partitions",
        header = "Give a topic more partitions.",
        description =
                "Records stay where they are, so a key's new records may go to another partition than its old ones.",
        footer = {"%nExample:", "  rookery topic add-partitions orders --total 12"})
final class TopicAddPartitionsCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Option(names = "--total", required = true, paramLabel = "N", description = "How many partitions it is to have.")
    int total;

    @Override
    public void run() {
        OptionBounds.require(command, "--total", total, 1, Integer.MAX_VALUE);
        try (AdminConnection connection = cluster.connect()) {
            connection.await(
                    connection
                            .admin()
                            .createPartitions(Map.of(name, NewPartitions.increaseTo(total)))
                            .all(),
                    "add partitions to topic '" + name + "'");
        }
        console.show(
                Json.object("name", name, "partitions", total),
                "Topic %s has %d partitions now.".formatted(name, total));
    }
}
