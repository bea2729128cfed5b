package io.rookery.cli.route;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        header = "Show the routes, with their backlog, next due time and trouble.",
        description =
                "WAITING counts the records that a route has read and not yet copied. UNREAD counts the offsets that it has yet to read, whether they match its filter or not.",
        footer = {"%nExample:", "  rookery route list --from orders"})
final class RouteListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(names = "--from", paramLabel = "TOPIC", description = "Only the routes of this source.")
    @Nullable
    String source;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            var calls = new RouteCalls(connection);
            var listing = new RouteListing(calls.describe(
                    source == null ? calls.visibleRoutesOf(connection.topicNames(false)) : calls.routesOf(source)));
            console.show(listing.json(), listing.paragraphs().toArray());
        }
    }
}
