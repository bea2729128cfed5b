package io.rookery.cli.topic;

import picocli.CommandLine.Command;

/** {@code rookery topic}. */
@Command(
        name = "topic",
        header = "Create, list, describe and delete topics.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {CreateCommand.class, ListCommand.class, DescribeCommand.class, DeleteCommand.class},
        footer = {"%nExample:", "  rookery topic create orders --partitions 6"})
public final class TopicCommand {}
