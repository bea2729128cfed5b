package io.rookery.cli.txn;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "list",
        header = "List the transactional ids, and how long each one's transaction has been open.",
        footer = {"%nExample:", "  rookery txn list --open"})
final class TxnListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Option(names = "--open", description = "Only those with an open transaction.")
    boolean onlyOpen;

    @Override
    public void run() {
        var table = new Table("ID", "STATE", "PRODUCER", "OPEN_MS", "COORDINATOR");
        var options = new ListTransactionsOptions().filterStates(onlyOpen ? DescribedTransaction.OPEN : Set.of());
        try (AdminConnection connection = cluster.connect()) {
            List<String> ids =
                    connection
                            .await(connection.admin().listTransactions(options).all(), "list the transactions")
                            .stream()
                            .map(TransactionListing::transactionalId)
                            .distinct()
                            .sorted()
                            .toList();
            for (DescribedTransaction each : DescribedTransaction.readAll(connection, ids)) {
                table.add(
                        each.id(),
                        each.state(),
                        each.description().producerId(),
                        each.openMillis(),
                        each.description().coordinatorId());
            }
        }
        console.show(table);
    }
}
