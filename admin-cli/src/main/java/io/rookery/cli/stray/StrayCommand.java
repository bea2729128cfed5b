package io.rookery.cli.stray;

import picocli.CommandLine.Command;

/** {@code rookery stray}. */
@Command(
        name = "stray",
        header = "List, restore and delete the logs that brokers have set aside.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {StrayListCommand.class, StrayRestoreCommand.class, StrayDeleteCommand.class},
        footer = {"%nExample:", "  rookery stray list"})
public final class StrayCommand {}
