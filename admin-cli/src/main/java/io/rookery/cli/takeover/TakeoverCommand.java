package io.rookery.cli.takeover;

import picocli.CommandLine.Command;

/** {@code rookery takeover}. */
@Command(
        name = "takeover",
        header = "Replace the brokers of a Kafka 3.9 cluster, in place.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {TakeoverCheckCommand.class, TakeoverStatusCommand.class, TakeoverFinishCommand.class},
        footer = {"%nExample:", "  rookery takeover check server.properties"})
public final class TakeoverCommand {}
