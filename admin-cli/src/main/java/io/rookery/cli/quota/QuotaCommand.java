package io.rookery.cli.quota;

import picocli.CommandLine.Command;

/** {@code rookery quota}. */
@Command(
        name = "quota",
        header = "Show and change how much clients may use.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {QuotaListCommand.class, QuotaSetCommand.class, QuotaUnsetCommand.class},
        footer = {"%nExample:", "  rookery quota set --user alice --produce 10MB"})
public final class QuotaCommand {}
