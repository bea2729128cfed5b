package io.rookery.cli.move;

import picocli.CommandLine.Command;

/** {@code rookery reassign}. */
@Command(
        name = "reassign",
        header = "Move partitions to brokers of your choice.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {StartCommand.class, StatusCommand.class, CancelCommand.class},
        footer = {"%nExample:", "  rookery reassign start --topic orders --partition 0 --replicas 2,3,4"})
public final class ReassignCommand {}
