package io.rookery.cli.route;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.routing.definition.RouteSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "remove",
        header = "Remove a route. Its source and its target stay.",
        footer = {"%nExample:", "  rookery route remove europe --from orders"})
final class RouteRemoveCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    BacklogApproval approval;

    @Parameters(paramLabel = "NAME", description = "The route.")
    String name;

    @Option(names = "--from", required = true, paramLabel = "TOPIC", description = "Its source.")
    String source;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            var calls = new RouteCalls(connection);
            ConfiguredRoute route = calls.routesOf(source).stream()
                    .filter(each -> each.name().equals(name))
                    .findAny()
                    .orElseThrow(() ->
                            new CommandException("Topic '%s' has no route '%s'. 'rookery route list' shows the routes."
                                    .formatted(source, name)));
            List<AlterConfigOp> changes = new ArrayList<>();
            Stream.of(RouteSettings.TO, RouteSettings.WHERE, RouteSettings.DELAY_MS, RouteSettings.FROM_BEGINNING)
                    .forEach(family -> changes.add(ConfigCalls.unset(family.keyOf(name))));
            // The broker deletes this key together with the route.
            approval.require(console, calls.losses(List.of(route), RouteCalls.WHOLE_TOPIC))
                    .forEach(key -> changes.add(ConfigCalls.set(key, "true")));
            connection.await(
                    connection
                            .admin()
                            .incrementalAlterConfigs(Map.of(ConfigCalls.topic(source), changes))
                            .all(),
                    "remove route '" + name + "'");
            console.show(route.json(), "Removed route %s from %s.".formatted(name, source));
        }
    }
}
