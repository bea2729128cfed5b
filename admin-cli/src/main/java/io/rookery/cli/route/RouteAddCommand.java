package io.rookery.cli.route;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ConfigCalls;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.DurationConverter;
import io.rookery.routing.definition.RouteSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "add",
        header = "Add a route, which starts with its source's next record.",
        footer = {
            "%nExample:",
            "  rookery route add europe --from orders --to orders-eu --where \"region = 'eu'\"",
            "  rookery route add timeouts --from orders --to unpaid-checks --delay 30m"
        })
final class RouteAddCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The route's name among those of its source.")
    String name;

    @Option(names = "--from", required = true, paramLabel = "TOPIC", description = "The source.")
    String source;

    @Option(names = "--to", required = true, paramLabel = "TOPIC", description = "The target.")
    String target;

    @Option(names = "--where", paramLabel = "FILTER", description = "Copy only the records that match this filter.")
    String filter = "";

    @Option(
            names = "--delay",
            paramLabel = "DURATION",
            converter = DurationConverter.class,
            description = "Copy a record this long after the broker took it, unless its headers name a time.")
    Duration delay = Duration.ZERO;

    @Option(names = "--from-beginning", description = "Start with the source's oldest record.")
    boolean fromBeginning;

    @Override
    public void run() {
        var route = new ConfiguredRoute(name, source, target, filter, delay.toMillis(), false, Map.of());
        try (AdminConnection connection = cluster.connect()) {
            if (new RouteCalls(connection)
                    .routesOf(source).stream().anyMatch(each -> each.name().equals(name))) {
                throw new CommandException(
                        "Topic '%s' has a route '%s' already. Choose another name, or change its settings with 'rookery topic alter'."
                                .formatted(source, name));
            }
            connection.await(
                    connection
                            .admin()
                            .incrementalAlterConfigs(Map.of(ConfigCalls.topic(source), settings()))
                            .all(),
                    "add route '" + name + "'");
            if (!connection.topicNames(false).contains(target)) {
                console.note("There is no topic '%s' that you may see. The route keeps its records until that exists."
                        .formatted(target));
            }
        }
        console.show(route.json(), "Added route %s from %s to %s.".formatted(name, source, target));
    }

    // With a key for the delay, even of 0, the leader would store its time in every batch.
    private List<AlterConfigOp> settings() {
        List<AlterConfigOp> settings = new ArrayList<>(List.of(ConfigCalls.set(RouteSettings.TO.keyOf(name), target)));
        if (!filter.isEmpty()) {
            settings.add(ConfigCalls.set(RouteSettings.WHERE.keyOf(name), filter));
        }
        if (!delay.isZero()) {
            settings.add(ConfigCalls.set(RouteSettings.DELAY_MS.keyOf(name), String.valueOf(delay.toMillis())));
        }
        if (fromBeginning) {
            settings.add(ConfigCalls.set(RouteSettings.FROM_BEGINNING.keyOf(name), "true"));
        }
        return settings;
    }
}
