package io.rookery.cli.txn;

import picocli.CommandLine.Command;

/** {@code rookery txn}. */
@Command(
        name = "txn",
        header = "Inspect and abort transactions.",
        synopsisSubcommandLabel = "VERB",
        subcommands = {TxnListCommand.class, TxnDescribeCommand.class, TxnAbortCommand.class},
        footer = {"%nExample:", "  rookery txn list --open"})
public final class TxnCommand {}
