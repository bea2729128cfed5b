package io.rookery.cli.group;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import java.util.Comparator;
import java.util.Locale;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.GroupState;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "list",
        header = "List the groups.",
        footer = {"%nExample:", "  rookery group list"})
final class GroupListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        var table = new Table("NAME", "STATE", "TYPE");
        try (AdminConnection connection = cluster.connect()) {
            connection.await(connection.admin().listGroups().all(), "list the groups").stream()
                    .sorted(Comparator.comparing(GroupListing::groupId))
                    .forEach(group -> table.add(
                            group.groupId(),
                            group.groupState().map(GroupState::toString),
                            group.type().map(type -> type.toString().toLowerCase(Locale.ROOT))));
        }
        console.show(table);
    }
}
