package io.rookery.cli.route;

import picocli.CommandLine.Command;

/** {@code rookery route}. */
@Command(
        name = "route",
        header = "Copy a topic's records to another: filtered, delayed or both.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {RouteAddCommand.class, RouteListCommand.class, RouteRemoveCommand.class},
        footer = {"%nExample:", "  rookery route add timeouts --from orders --to unpaid-checks --delay 30m"})
public final class RouteCommand {}
