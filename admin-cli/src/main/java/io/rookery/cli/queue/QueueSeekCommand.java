package io.rookery.cli.queue;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.OffsetResolver;
import io.rookery.cli.client.Position;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "seek",
        header = "Set where a queue starts.",
        description =
                "Every job before the position counts as done, and every job from it on as new. Its workers must be stopped.",
        footer = {"%nExample:", "  rookery queue seek emails --to 2h"})
final class QueueSeekCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The queue.")
    String name;

    @Option(
            names = "--to",
            required = true,
            paramLabel = "POSITION",
            converter = Position.Converter.class,
            description = "The first job: " + Position.FORMS + ".")
    Position to;

    @Option(names = "--topic", paramLabel = "NAME", description = "Repeatable. Default: the queue's topics")
    Set<String> topics = new TreeSet<>();

    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Only these partitions.")
    List<Integer> partitions = new ArrayList<>();

    @Option(names = "--dry-run", description = "Show the new offsets, and change nothing.")
    boolean dryRun;

    @Override
    public void run() {
        var table = new Table("TOPIC", "PARTITION", "OLD-OFFSET", "NEW-OFFSET");
        try (AdminConnection connection = cluster.connect()) {
            DescribedQueue queue = DescribedQueue.read(connection, name);
            Map<TopicPartition, Optional<Long>> old = new HashMap<>();
            queue.parts()
                    .forEach(part ->
                            old.put(part.id(), part.count(DescribeSharePartitionsResponse.Partition::startOffset)));
            Map<TopicPartition, Long> offsets = new HashMap<>();
            for (OffsetResolver.Found found : new OffsetResolver(connection).find(chosen(connection, queue), to)) {
                if (to instanceof Position.Offset && found.offset() != found.nearest()) {
                    throw found.outside();
                }
                TopicPartition partition = found.partition();
                offsets.put(partition, found.nearest());
                table.add(
                        partition.topic(),
                        partition.partition(),
                        old.getOrDefault(partition, Optional.empty()),
                        found.nearest());
            }
            if (!dryRun) {
                queue.requireNoWorkers("seek");
                new QueueCalls(connection, name).start(offsets);
            }
        }
        console.show(table);
    }

    private List<DescribedPartition> chosen(AdminConnection connection, DescribedQueue queue) {
        Collection<String> names = topics.isEmpty() ? queue.topics() : topics;
        if (names.isEmpty()) {
            throw new CommandException(
                    "Cannot seek queue '%s': it has no topic yet. Name one with --topic.".formatted(name));
        }
        return names.stream()
                .sorted()
                .flatMap(topic -> connection.partitions(topic, partitions).stream())
                .toList();
    }
}
