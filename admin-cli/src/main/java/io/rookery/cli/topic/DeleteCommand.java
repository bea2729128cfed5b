package io.rookery.cli.topic;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.Connection;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "delete",
        header = "Delete a topic and its records.",
        footer = {"%nExample:", "  rookery topic delete orders"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DeleteCommand implements Runnable {
    @Spec
    CommandSpec command;

    @Mixin
    ClusterOptions cluster;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Override
    public void run() {
        try (Connection connection = cluster.connect()) {
            connection.await(connection.admin().deleteTopics(List.of(name)).all(), "delete topic '" + name + "'");
        }
        command.commandLine().getOut().println("Deleted topic " + name + ".");
    }
}
