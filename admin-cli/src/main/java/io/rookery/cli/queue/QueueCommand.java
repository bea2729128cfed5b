package io.rookery.cli.queue;

import picocli.CommandLine.Command;

/** {@code rookery queue}. */
@Command(
        name = "queue",
        header = "Create and run job queues.",
        description = "A queue is a share group with its topic and its dead-letter topic.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {
            QueueCreateCommand.class,
            QueueListCommand.class,
            QueueDescribeCommand.class,
            QueueSeekCommand.class,
            QueueRedriveCommand.class,
            QueueDeleteCommand.class
        },
        footer = {"%nExample:", "  rookery queue create emails --attempts 3 --backoff 10s,10m"})
public final class QueueCommand {}
