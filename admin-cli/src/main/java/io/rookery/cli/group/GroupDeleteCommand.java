package io.rookery.cli.group;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        header = "Delete a group and its offsets.",
        description = "Its consumers must be stopped.",
        footer = {"%nExample:", "  rookery group delete billing"})
final class GroupDeleteCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The group.")
    String name;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            connection.await(
                    connection.admin().deleteConsumerGroups(List.of(name)).all(), "delete group '" + name + "'");
        }
        console.show(Json.object("name", name), "Deleted group " + name + ".");
    }
}
