package io.rookery.cli.stray;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Words;
import io.rookery.protocol.message.AlterReplicaLogDirsRequest;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "delete",
        header = "Delete the stray logs of a topic, on every running broker.",
        description = "A topic that is served under the same name is not touched.",
        footer = {"%nExample:", "  rookery stray delete orders"})
final class StrayDeleteCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    StraySelection selection;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            var calls = new BrokerCalls(cluster, BrokerCalls.PATIENCE_MILLIS);
            List<Stray> strays = selection.among(
                    StrayListing.takeOrExplain(connection.brokers().values(), calls, console));
            selection.confirm(console, strays, "Delete these logs for good?");
            StraySelection.alter(
                    strays,
                    AlterReplicaLogDirsRequest.StrayLog.builder().delete(true).build(),
                    calls,
                    "delete");
            console.show(Stray.table(strays), "Deleted " + Words.count(strays.size(), "stray log") + ".");
        }
    }
}
