package io.rookery.cli.acl;

import picocli.CommandLine.Command;

/** {@code rookery acl}. */
@Command(
        name = "acl",
        header = "Show and change who may do what.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {AclListCommand.class, AclAllowCommand.class, AclDenyCommand.class, AclRemoveCommand.class},
        footer = {"%nExample:", "  rookery acl allow alice read --topic orders --group billing"})
public final class AclCommand {}
