package io.rookery.cli.acl;

import picocli.CommandLine.Command;

/** {@code rookery acl}. */
@Command(
        name = "acl",
        header = "Show and change who may do what.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {ListCommand.class, AllowCommand.class, DenyCommand.class, RemoveCommand.class},
        footer = {"%nExample:", "  rookery acl allow alice read --topic orders --group billing"})
public final class AclCommand {}
