package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.route.BacklogApproval;
import io.rookery.cli.route.RouteCalls;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        header = "Delete a topic and its records.",
        footer = {"%nExample:", "  rookery topic delete orders"})
final class TopicDeleteCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    BacklogApproval approval;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            approval.delete(
                    connection,
                    console,
                    name,
                    RouteCalls.WHOLE_TOPIC,
                    () -> connection.await(
                            connection.admin().deleteTopics(List.of(name)).all(), "delete topic '" + name + "'"));
        }
        console.show(Json.object("name", name), "Deleted topic " + name + ".");
    }
}
