package io.rookery.cli.config;

import picocli.CommandLine.Command;

/** {@code rookery config}. */
@Command(
        name = "config",
        header = "Show and change settings while the cluster runs.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {ConfigGetCommand.class, ConfigSetCommand.class, ConfigUnsetCommand.class},
        footer = {"%nExample:", "  rookery config set --topic orders retention.ms=86400000"})
public final class ConfigCommand {}
