package io.rookery.cli.heal;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.ControllerCalls;
import io.rookery.cli.console.Console;
import io.rookery.cli.scrub.DamageListing;
import io.rookery.protocol.message.DescribeHealingResponse;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "status",
        header = "Show what is being healed, what is held back, and why.",
        description =
                "It covers lost replicas, balancing, impaired replicas, leader hand-overs and damaged records. The recent actions are those of the present controller.",
        footer = {"%nExample:", "  rookery heal status"})
final class HealStatusCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            DescribeHealingResponse status = new ControllerCalls(connection).describeHealing("show the healing");
            var damage = DamageListing.of(
                    connection.brokers().values(), new BrokerCalls(cluster, AdminConnection.BRIEFLY_MILLIS));
            new HealingView(status, damage).show(console);
        }
    }
}
