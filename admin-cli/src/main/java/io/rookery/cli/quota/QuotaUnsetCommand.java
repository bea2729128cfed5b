package io.rookery.cli.quota;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.Console;
import java.util.Map;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "unset",
        header = "Remove quotas.",
        description = "Removes those that are named, or else all three.",
        footer = {"%nExample:", "  rookery quota unset --user alice --produce"})
final class QuotaUnsetCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    QuotaEntityOptions entity;

    @Option(names = "--produce", description = "The quota on bytes written.")
    boolean produce;

    @Option(names = "--fetch", description = "The quota on bytes read.")
    boolean fetch;

    @Option(names = "--request-percent", description = "The quota on request time.")
    boolean requestPercent;

    @Override
    public void run() {
        Map<String, Boolean> named =
                Map.of(QuotaKeys.PRODUCE, produce, QuotaKeys.FETCH, fetch, QuotaKeys.REQUEST_PERCENT, requestPercent);
        entity.alter(
                named.entrySet().stream()
                        .filter(quota -> quota.getValue() || !named.containsValue(true))
                        .map(quota -> new ClientQuotaAlteration.Op(quota.getKey(), null))
                        .toList(),
                cluster,
                console);
    }
}
