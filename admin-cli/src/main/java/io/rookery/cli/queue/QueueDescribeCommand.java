package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.Partition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        header = "Show a queue's jobs in each partition, and its settings.",
        description =
                "DEAD counts the jobs that were given up and not sent back, and UNWRITTEN those of them whose dead letters still wait. MISSED counts the offsets that retention or a trim removed unfinished. OLDEST-SECONDS is the age of the oldest unfinished job.",
        footer = {"%nExample:", "  rookery queue describe emails"})
final class QueueDescribeCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The queue.")
    String name;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            show(DescribedQueue.read(connection, name), settings(connection));
        }
    }

    /** A worker's rights are enough for the rest. */
    private Map<String, String> settings(AdminConnection connection) {
        try {
            return new QueueCalls(connection, name).ownSettings();
        } catch (CommandException e) {
            if (!(e.getCause() instanceof GroupAuthorizationException)) {
                throw e;
            }
            console.note("The settings are left out. " + e.getMessage());
            return Map.of();
        }
    }

    private void show(DescribedQueue queue, Map<String, String> settings) {
        var partitions = new Table(
                "TOPIC",
                "PARTITION",
                "START",
                "END",
                "WAITING",
                "HELD",
                "BACKING-OFF",
                "DEAD",
                "UNWRITTEN",
                "MISSED",
                "OLDEST-SECONDS");
        queue.parts()
                .forEach(part -> partitions.add(
                        part.id().topic(),
                        part.id().partition(),
                        part.count(Partition::startOffset),
                        part.count(Partition::endOffset),
                        part.count(Partition::waiting),
                        part.count(Partition::held),
                        part.count(Partition::backingOff),
                        part.count(Partition::dead),
                        part.count(Partition::deadLettersWaiting),
                        part.count(Partition::removedByRetention),
                        part.oldestSeconds()));
        List<String> problems =
                queue.parts().stream().flatMap(DescribedQueue.Part::problems).toList();
        String unfinished = queue.total(Partition::lag)
                .map(lag -> " and " + Words.count(lag, "unfinished job"))
                .orElse("");
        List<Object> paragraphs = new ArrayList<>(List.of(
                "Queue %s has %s%s.".formatted(name, Words.count(queue.group().members(), "worker"), unfinished),
                partitions));
        if (!settings.isEmpty()) {
            var table = new Table("SETTING", "VALUE");
            settings.forEach((key, value) -> table.add(key, value));
            paragraphs.add(table);
        }
        paragraphs.addAll(problems);
        console.show(
                Json.object(
                        "name", name,
                        "workers", queue.group().members(),
                        "waiting", queue.total(Partition::waiting),
                        "held", queue.total(Partition::held),
                        "backing_off", queue.total(Partition::backingOff),
                        "dead", queue.total(Partition::dead),
                        "unwritten", queue.total(Partition::deadLettersWaiting),
                        "missed", queue.total(Partition::removedByRetention),
                        "oldest_seconds", queue.oldestSeconds(),
                        "partitions", partitions,
                        "settings", settings,
                        "problems", problems),
                paragraphs.toArray());
    }
}
