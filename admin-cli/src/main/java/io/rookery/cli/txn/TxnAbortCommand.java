package io.rookery.cli.txn;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import java.util.List;
import org.apache.kafka.clients.admin.TransactionState;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "abort",
        header = "Abort an open transaction, so that consumers can read past it.",
        description = "Its producer is fenced: if it still runs, it fails and must be started again.",
        footer = {"%nExample:", "  rookery txn abort billing-1"})
final class TxnAbortCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "ID", description = "The transactional id.")
    String id;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            DescribedTransaction transaction = DescribedTransaction.read(connection, id);
            if (transaction.description().state() != TransactionState.ONGOING) {
                throw new CommandException(
                        "Cannot abort transaction '%s': it is %s, and only an Ongoing one can be aborted."
                                .formatted(id, transaction.state()));
            }
            connection.await(connection.admin().fenceProducers(List.of(id)).all(), "abort transaction '" + id + "'");
        }
        console.show(
                Json.object("id", id), "Fenced the producer of " + id + ", and aborted what it had not committed.");
    }
}
