package io.rookery.cli.topic;

import picocli.CommandLine.Command;

/** {@code rookery topic}. */
@Command(
        name = "topic",
        header = "Create, inspect, change and delete topics.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {
            CreateCommand.class,
            ListCommand.class,
            DescribeCommand.class,
            AlterCommand.class,
            AddPartitionsCommand.class,
            TrimCommand.class,
            DeleteCommand.class
        },
        footer = {"%nExample:", "  rookery topic create orders --partitions 6"})
public final class TopicCommand {}
