package io.rookery.cli.topic;

import picocli.CommandLine.Command;

/** {@code rookery topic}. */
@Command(
        name = "topic",
        header = "Create, inspect, change and delete topics.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {
            TopicCreateCommand.class,
            TopicListCommand.class,
            TopicDescribeCommand.class,
            TopicAlterCommand.class,
            TopicAddPartitionsCommand.class,
            TopicTrimCommand.class,
            TopicRestoreCommand.class,
            TopicDeleteCommand.class
        },
        footer = {"%nExample:", "  rookery topic create orders --partitions 6"})
public final class TopicCommand {}
