package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.route.RouteCalls;
import io.rookery.cli.route.RouteListing;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        header = "Show the leader and the replicas of each partition, and the topic's routes.",
        footer = {"%nExample:", "  rookery topic describe orders"})
final class TopicDescribeCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Override
    public void run() {
        var table = new Table("PARTITION", "LEADER", "REPLICAS", "IN-SYNC");
        try (AdminConnection connection = cluster.connect()) {
            connection
                    .partitions(name, List.of())
                    .forEach(state ->
                            table.add(state.id().partition(), state.leader(), state.replicas(), state.inSync()));
            var calls = new RouteCalls(connection);
            var routes = new RouteListing(calls.describe(calls.visibleRoutesOf(List.of(name))));
            List<Object> paragraphs = new ArrayList<>(List.of(table));
            if (!routes.routes().isEmpty()) {
                paragraphs.addAll(routes.paragraphs());
            }
            console.show(Json.object("name", name, "partitions", table, "routes", routes.json()), paragraphs.toArray());
        }
    }
}
