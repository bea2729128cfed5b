package io.rookery.cli.reassign;

import picocli.CommandLine.Command;

/** {@code rookery reassign}. */
@Command(
        name = "reassign",
        header = "Reassign partitions to brokers of your choice.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {ReassignStartCommand.class, ReassignStatusCommand.class, ReassignCancelCommand.class},
        footer = {"%nExample:", "  rookery reassign start --topic orders --partition 0 --replicas 2,3,4"})
public final class ReassignCommand {}
