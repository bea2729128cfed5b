package io.rookery.cli.group;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.OffsetResolver;
import io.rookery.cli.client.Position;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "seek",
        header = "Set where a group reads next.",
        description = "Its consumers must be stopped. A group that does not exist is created.",
        footer = {"%nExample:", "  rookery group seek billing --to 2h --topic orders"})
final class GroupSeekCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The group.")
    String name;

    @Option(
            names = "--to",
            required = true,
            paramLabel = "POSITION",
            converter = Position.Converter.class,
            description = "The next record to read: " + Position.FORMS + ".")
    Position to;

    @Option(
            names = "--topic",
            paramLabel = "NAME",
            description = "Repeatable. Default: the topics in which the group has offsets")
    Set<String> topics = new TreeSet<>();

    @Option(names = "--partition", paramLabel = "N", split = ",", description = "Only these partitions.")
    List<Integer> partitions = new ArrayList<>();

    @Option(names = "--dry-run", description = "Show the new offsets, and change nothing.")
    boolean dryRun;

    @Override
    public void run() {
        var table = new Table("TOPIC", "PARTITION", "OLD-OFFSET", "NEW-OFFSET");
        try (AdminConnection connection = cluster.connectToSeek()) {
            DescribedGroup group = DescribedGroup.read(connection, name);
            if (group.description().isEmpty()
                    && DescribedShareGroup.read(connection, name).isPresent()) {
                throw new CommandException(
                        "Cannot seek group '%s': it is a share group. Use 'rookery queue seek'.".formatted(name));
            }
            if (!dryRun && !group.members().isEmpty()) {
                throw new CommandException("Cannot seek group '%s': it has %s. Stop its consumers first."
                        .formatted(name, Words.count(group.members().size(), "member")));
            }
            Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
            for (OffsetResolver.Found found : new OffsetResolver(connection).find(chosen(connection, group), to)) {
                if (to instanceof Position.Offset && found.offset() != found.nearest()) {
                    throw found.outside();
                }
                TopicPartition partition = found.partition();
                offsets.put(partition, new OffsetAndMetadata(found.nearest()));
                table.add(partition.topic(), partition.partition(), group.committed(partition), found.nearest());
            }
            if (!dryRun) {
                connection.await(
                        connection
                                .admin()
                                .alterConsumerGroupOffsets(name, offsets)
                                .all(),
                        "seek group '" + name + "'");
            }
        }
        console.show(table);
    }

    private List<DescribedPartition> chosen(AdminConnection connection, DescribedGroup group) {
        Stream<String> names =
                topics.isEmpty() ? group.committed().keySet().stream().map(TopicPartition::topic) : topics.stream();
        List<DescribedPartition> chosen = names.distinct()
                .sorted()
                .flatMap(topic -> connection.partitions(topic, partitions).stream())
                .toList();
        if (chosen.isEmpty()) {
            throw new CommandException(
                    "Cannot seek group '%s': it has no offsets. Name a topic with --topic.".formatted(name));
        }
        return chosen;
    }
}
