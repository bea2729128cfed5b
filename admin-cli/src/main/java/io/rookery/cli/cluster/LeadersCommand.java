package io.rookery.cli.cluster;

import picocli.CommandLine.Command;

/** {@code rookery leaders}. */
@Command(
        name = "leaders",
        header = "Move the leadership of partitions.",
        synopsisSubcommandLabel = "VERB",
        subcommands = ElectCommand.class,
        footer = {"%nExample:", "  rookery leaders elect"})
public final class LeadersCommand {}
