package io.rookery.cli.group;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.ClientFailures;
import io.rookery.cli.client.ClusterOptions;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.client.OffsetResolver;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import io.rookery.console.survey.OffsetRange;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        header = "Show a group's lag in each partition, and who reads it.",
        description =
                "MISSED counts the offsets after the group's commit that retention or a trim has removed. They are not part of the lag. A share group's lag is its unfinished records, and 'rookery queue describe' says more of them.",
        footer = {"%nExample:", "  rookery group describe billing"})
final class GroupDescribeCommand implements Runnable {
    @Mixin
    ClusterOptions cluster;

    @Mixin
    Console console;

    @Parameters(paramLabel = "NAME", description = "The group.")
    String name;

    @Override
    public void run() {
        try (AdminConnection connection = cluster.connect()) {
            DescribedGroup group = DescribedGroup.read(connection, name);
            if (group.description().isEmpty()) {
                DescribedShareGroup.read(connection, name)
                        .orElseThrow(() -> ClientFailures.cannot(
                                "describe group '" + name + "'", new GroupIdNotFoundException(name)))
                        .show(connection, console);
                return;
            }
            Map<TopicPartition, MemberDescription> readers = new HashMap<>();
            group.members()
                    .forEach(member ->
                            member.assignment().topicPartitions().forEach(partition -> readers.put(partition, member)));
            SortedSet<TopicPartition> partitions = new TreeSet<>(DescribedPartition.ORDER);
            partitions.addAll(readers.keySet());
            partitions.addAll(group.committed().keySet());
            Map<TopicPartition, OffsetRange> spans = new OffsetResolver(connection)
                    .knownSpans(connection.partitionsOf(
                            partitions.stream().map(TopicPartition::topic).toList()));

            var table = new Table("TOPIC", "PARTITION", "COMMITTED", "END", "LAG", "MISSED", "CLIENT", "HOST");
            long totalLag = 0;
            long totalMissed = 0;
            for (TopicPartition partition : partitions) {
                Optional<OffsetRange> span = Optional.ofNullable(spans.get(partition));
                Optional<Long> lag =
                        span.flatMap(known -> group.committed(partition).map(known::lagOf));
                Optional<Long> missed =
                        span.flatMap(known -> group.committed(partition).map(known::missedSince));
                Optional<MemberDescription> reader = Optional.ofNullable(readers.get(partition));
                table.add(
                        partition.topic(),
                        partition.partition(),
                        group.committed(partition),
                        span.map(OffsetRange::end),
                        lag,
                        missed,
                        reader.map(MemberDescription::clientId),
                        reader.map(MemberDescription::host));
                totalLag += lag.orElse(0L);
                totalMissed += missed.orElse(0L);
            }
            show(group.description().orElseThrow(), totalLag, totalMissed, table);
        }
    }

    private void show(ConsumerGroupDescription group, long lag, long missed, Table partitions) {
        String state = group.groupState().toString();
        int members = group.members().size();
        int coordinator = group.coordinator().id();
        String loss = missed == 0 ? "" : " Retention or a trim has removed %d of its records unread.".formatted(missed);
        console.show(
                Json.object(
                        "name",
                        name,
                        "state",
                        state,
                        "members",
                        members,
                        "coordinator",
                        coordinator,
                        "lag",
                        lag,
                        "missed",
                        missed,
                        "partitions",
                        partitions),
                "Group %s is %s, with %s and a lag of %d. Broker %d coordinates it.%s"
                        .formatted(name, state, Words.count(members, "member"), lag, coordinator, loss),
                partitions);
    }
}
