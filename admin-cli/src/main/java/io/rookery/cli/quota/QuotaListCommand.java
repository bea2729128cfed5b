package io.rookery.cli.quota;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import java.util.Map;
import org.apache.kafka.common.quota.ClientQuotaEntity;
import org.apache.kafka.common.quota.ClientQuotaFilter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "list",
        header = "List the quotas.",
        description = "Rates are for each second, on each broker.",
        footer = {"%nExample:", "  rookery quota list"})
final class QuotaListCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            console.show(QuotaKeys.table(read(connection)));
        }
    }

    static Map<ClientQuotaEntity, Map<String, Double>> read(AdminConnection connection) {
        return connection.await(
                connection.admin().describeClientQuotas(ClientQuotaFilter.all()).entities(), "list the quotas");
    }
}
