package io.rookery.cli.topic;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.OffsetResolver;
import io.rookery.cli.client.Position;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import io.rookery.cli.route.BacklogApproval;
import io.rookery.cli.route.RouteCalls;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "trim",
        header = "Delete a topic's oldest records.",
        footer = {"%nExample:", "  rookery topic trim orders --before 7d"})
final class TopicTrimCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Mixin
    BacklogApproval approval;

    @Parameters(paramLabel = "NAME", description = "The topic.")
    String name;

    @Option(
            names = "--before",
            required = true,
            paramLabel = "POSITION",
            converter = Position.Converter.class,
            description = "The first record to keep: " + Position.FORMS + ".")
    Position before;

    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Only these partitions.")
    List<Integer> partitions = new ArrayList<>();

    @Option(names = "--dry-run", description = "Show the new starts, and delete nothing.")
    boolean dryRun;

    @Override
    public void run() {
        var table = new Table("PARTITION", "OLD-START", "NEW-START", "END");
        try (AdminConnection connection = cluster.connect()) {
            Map<TopicPartition, RecordsToDelete> cuts = new HashMap<>();
            for (OffsetResolver.Found found :
                    new OffsetResolver(connection).find(connection.partitions(name, partitions), before)) {
                if (before instanceof Position.Offset && found.offset() > found.end()) {
                    throw found.outside();
                }
                cuts.put(found.partition(), RecordsToDelete.beforeOffset(found.nearest()));
                table.add(found.partition().partition(), found.start(), found.nearest(), found.end());
            }
            IntToLongFunction limits =
                    partition -> cuts.getOrDefault(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(0))
                            .beforeOffset();
            if (dryRun) {
                var routes = new RouteCalls(connection);
                routes.losses(routes.visibleRoutesOf(List.of(name)), limits)
                        .values()
                        .forEach(console::note);
            } else {
                approval.delete(
                        connection,
                        console,
                        name,
                        limits,
                        () -> connection.await(
                                connection.admin().deleteRecords(cuts).all(), "trim topic '" + name + "'"));
            }
        }
        console.show(table);
    }
}
