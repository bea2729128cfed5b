package io.rookery.cli.quota;

import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.ByteRateConverter;
import io.rookery.cli.console.ByteSize;
import io.rookery.cli.console.Console;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "set",
        header = "Limit what a user or a client id may use of each broker.",
        footer = {
            "%nExample:",
            "  rookery quota set --user alice --produce 10MB --fetch 50MB",
            "  rookery quota set --default-user --request-percent 50"
        })
final class QuotaSetCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    QuotaEntityOptions entity;

    @Option(
            names = "--produce",
            paramLabel = "RATE",
            converter = ByteRateConverter.class,
            description = "Bytes written each second, such as 500KB, 50MB or 1GiB.")
    @Nullable
    ByteSize produce;

    @Option(
            names = "--fetch",
            paramLabel = "RATE",
            converter = ByteRateConverter.class,
            description = "Bytes read each second.")
    @Nullable
    ByteSize fetch;

    @Option(
            names = "--request-percent",
            paramLabel = "PERCENT",
            description = "The time spent on its requests, where 100 is one whole thread.")
    @Nullable
    Double requestPercent;

    @Override
    public void run() {
        List<ClientQuotaAlteration.Op> changes = new ArrayList<>();
        if (produce != null) {
            changes.add(new ClientQuotaAlteration.Op(QuotaKeys.PRODUCE, (double) produce.bytes()));
        }
        if (fetch != null) {
            changes.add(new ClientQuotaAlteration.Op(QuotaKeys.FETCH, (double) fetch.bytes()));
        }
        if (requestPercent != null) {
            changes.add(new ClientQuotaAlteration.Op(QuotaKeys.REQUEST_PERCENT, requestPercent));
        }
        if (changes.isEmpty()) {
            throw console.wrongUse("Give --produce, --fetch or --request-percent");
        }
        entity.alter(changes, cluster, console);
    }
}
