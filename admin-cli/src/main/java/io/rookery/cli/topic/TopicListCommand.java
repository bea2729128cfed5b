package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        header = "List the topics.",
        footer = {"%nExample:", "  rookery topic list"})
final class TopicListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(names = "--internal", description = "List the internal topics too.")
    boolean internal;

    @Override
    public void run() {
        var table = new Table("NAME", "PARTITIONS", "REPLICAS");
        try (AdminConnection connection = cluster.connect()) {
            connection
                    .describe(connection.topicNames(internal))
                    .forEach(topic -> table.add(
                            topic.name(),
                            topic.partitions().size(),
                            topic.partitions().get(0).replicas().size()));
        }
        console.show(table);
    }
}
