package io.rookery.cli.cluster;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code rookery broker list}. */
@Command(
        name = "list",
        header = "List the brokers and what they hold.",
        description =
                "A broker that is down is listed for as long as it has replicas. A drained one gets no new replicas until 'rookery drain --undo'.",
        footer = {"%nExample:", "  rookery broker list"})
public final class BrokerListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            console.show(BrokerTable.read(connection));
        }
    }
}
