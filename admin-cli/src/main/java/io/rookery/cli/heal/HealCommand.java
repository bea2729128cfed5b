package io.rookery.cli.heal;

import picocli.CommandLine.Command;

/** {@code rookery heal}. */
@Command(
        name = "heal",
        header = "Show what the cluster is repairing by itself, and pause or resume that.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {HealStatusCommand.class, HealPauseCommand.class, HealResumeCommand.class},
        footer = {"%nExample:", "  rookery heal status"})
public final class HealCommand {}
