package io.rookery.cli.group;

import picocli.CommandLine.Command;

/** {@code rookery group}. */
@Command(
        name = "group",
        header = "Inspect, rewind and delete groups.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {
            GroupListCommand.class,
            GroupDescribeCommand.class,
            GroupSeekCommand.class,
            GroupDeleteCommand.class
        },
        footer = {"%nExample:", "  rookery group describe billing"})
public final class GroupCommand {}
