package io.rookery.cli.txn;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import java.util.Optional;
import org.apache.kafka.clients.admin.TransactionDescription;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        header = "Show a transaction's state, age and partitions.",
        footer = {"%nExample:", "  rookery txn describe billing-1"})
final class TxnDescribeCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "ID", description = "The transactional id.")
    String id;

    @Override
    public void run() {
        DescribedTransaction transaction;
        try (AdminConnection connection = cluster.connect()) {
            transaction = DescribedTransaction.read(connection, id);
        }
        TransactionDescription description = transaction.description();
        var partitions = new Table("TOPIC", "PARTITION");
        description.topicPartitions().stream()
                .sorted(DescribedPartition.ORDER)
                .forEach(partition -> partitions.add(partition.topic(), partition.partition()));
        Optional<Long> openMillis = transaction.openMillis();
        console.show(
                Json.object(
                        "id",
                        id,
                        "state",
                        transaction.state(),
                        "producer",
                        description.producerId(),
                        "epoch",
                        description.producerEpoch(),
                        "open_ms",
                        openMillis,
                        "timeout_ms",
                        description.transactionTimeoutMs(),
                        "coordinator",
                        description.coordinatorId(),
                        "partitions",
                        partitions),
                "Transaction %s is %s%s, with a time-out of %d ms. Its producer is %d, in epoch %d. Broker %d coordinates it."
                        .formatted(
                                id,
                                transaction.state(),
                                openMillis
                                        .map(millis -> " after " + millis + " ms")
                                        .orElse(""),
                                description.transactionTimeoutMs(),
                                description.producerId(),
                                description.producerEpoch(),
                                description.coordinatorId()),
                partitions);
    }
}
