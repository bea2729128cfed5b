package io.rookery.cli.stray;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "list",
        header = "List the logs that the running brokers have set aside.",
        description =
                "An unassigned log is whole, and the metadata has no replica for it. A truncated one is an end that was cut from a log. A damaged one starts with a batch that cannot be read.",
        footer = {"%nExample:", "  rookery stray list"})
final class StrayListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            var calls = new BrokerCalls(cluster, BrokerCalls.PATIENCE_MILLIS);
            console.show(
                    Stray.table(StrayListing.takeOrExplain(connection.brokers().values(), calls, console)
                            .strays()));
        }
    }
}
