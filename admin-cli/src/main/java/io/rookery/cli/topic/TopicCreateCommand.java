package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.OptionBounds;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "create",
        header = "Create a topic.",
        footer = {"%nExample:", "  rookery topic create orders --partitions 6 --replication-factor 3"})
final class TopicCreateCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "Letters, digits, dots, underscores and hyphens.")
    String name;

    @Option(names = "--partitions", paramLabel = "N", description = "Default: the cluster's num.partitions")
    Optional<Integer> partitions = Optional.empty();

    @Option(
            names = "--replication-factor",
            paramLabel = "N",
            description = "Default: the cluster's default.replication.factor, or else up to 3")
    Optional<Integer> replicationFactor = Optional.empty();

    @Option(names = "--config", paramLabel = "KEY=VALUE", description = "A topic setting. Repeatable.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Override
    public void run() {
        partitions.ifPresent(count -> OptionBounds.require(command, "--partitions", count, 1, Integer.MAX_VALUE));
        replicationFactor.ifPresent(
                count -> OptionBounds.require(command, "--replication-factor", count, 1, Short.MAX_VALUE));
        NewTopic topic = new NewTopic(name, partitions, replicationFactor.map(Integer::shortValue)).configs(settings);
        try (AdminConnection connection = cluster.connect()) {
            connection.await(connection.admin().createTopics(List.of(topic)).all(), "create topic '" + name + "'");
        }
        console.show(Json.object("name", name), "Created topic " + name + ".");
    }
}
