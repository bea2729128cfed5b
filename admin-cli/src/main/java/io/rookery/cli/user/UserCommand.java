package io.rookery.cli.user;

import picocli.CommandLine.Command;

/** {@code rookery user}. */
@Command(
        name = "user",
        header = "Manage the users who log in with SCRAM.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {UserSetCommand.class, UserListCommand.class, UserDeleteCommand.class},
        footer = {"%nExample:", "  rookery user set ann"})
public final class UserCommand {}
