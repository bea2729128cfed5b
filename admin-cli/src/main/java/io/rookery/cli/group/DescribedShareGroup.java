package io.rookery.cli.group;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.ListShareGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ShareGroupDescription;
import org.apache.kafka.clients.admin.ShareMemberDescription;
import org.apache.kafka.clients.admin.SharePartitionOffsetInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** What a share group's coordinator knows of it. */
public record DescribedShareGroup(ShareGroupDescription group) {
    /** Empty also on a cluster that has no share groups. */
    public static Optional<DescribedShareGroup> read(AdminConnection connection, String name) {
        try {
            return connection
                    .awaitUnless(
                            GroupIdNotFoundException.class,
                            connection
                                    .admin()
                                    .describeShareGroups(List.of(name))
                                    .all(),
                            "describe group '" + name + "'")
                    .map(groups -> groups.get(name))
                    .map(DescribedShareGroup::new);
        } catch (CommandException e) {
            if (e.getCause() instanceof UnsupportedVersionException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public static DescribedShareGroup requireQueue(AdminConnection connection, String name) {
        return read(connection, name).orElseThrow(() -> noSuchQueue(name));
    }

    public static CommandException noSuchQueue(String name) {
        return new CommandException(
                "There is no queue '%s'. 'rookery queue list' shows the queues, and 'rookery queue create' makes one."
                        .formatted(name));
    }

    public String name() {
        return group.groupId();
    }

    public int members() {
        return group.members().size();
    }

    /** Of the partitions in which it has state. */
    public SortedMap<TopicPartition, SharePartitionOffsetInfo> offsets(AdminConnection connection) {
        SortedMap<TopicPartition, SharePartitionOffsetInfo> offsets = new TreeMap<>(DescribedPartition.ORDER);
        connection
                .await(
                        connection
                                .admin()
                                .listShareGroupOffsets(Map.of(name(), new ListShareGroupOffsetsSpec()))
                                .partitionsToOffsetInfo(name()),
                        "read the offsets of group '" + name() + "'")
                .forEach((partition, offset) -> offsets.compute(partition, (key, none) -> offset));
        return offsets;
    }

    /** A row for each partition that it has started or assigned. */
    void show(AdminConnection connection, Console console) {
        Map<TopicPartition, SharePartitionOffsetInfo> offsets = offsets(connection);
        SortedMap<TopicPartition, List<ShareMemberDescription>> readers = new TreeMap<>(DescribedPartition.ORDER);
        offsets.keySet().forEach(partition -> readers.put(partition, new ArrayList<>()));
        group.members().stream()
                .sorted(Comparator.comparing(ShareMemberDescription::clientId))
                .forEach(member -> member.assignment()
                        .topicPartitions()
                        .forEach(partition -> readers.computeIfAbsent(partition, first -> new ArrayList<>())
                                .add(member)));
        var table = new Table("TOPIC", "PARTITION", "START", "LAG", "CLIENTS", "HOSTS");
        readers.forEach((partition, members) -> {
            Optional<SharePartitionOffsetInfo> offset = Optional.ofNullable(offsets.get(partition));
            table.add(
                    partition.topic(),
                    partition.partition(),
                    offset.map(SharePartitionOffsetInfo::startOffset),
                    offset.flatMap(SharePartitionOffsetInfo::lag),
                    members.stream().map(ShareMemberDescription::clientId).toList(),
                    members.stream().map(ShareMemberDescription::host).toList());
        });
        long lag = offsets.values().stream()
                .mapToLong(offset -> offset.lag().orElse(0L))
                .sum();
        String state = group.groupState().toString();
        int coordinator = group.coordinator().id();
        console.show(
                Json.object(
                        "name",
                        name(),
                        "type",
                        "share",
                        "state",
                        state,
                        "members",
                        members(),
                        "coordinator",
                        coordinator,
                        "lag",
                        lag,
                        "partitions",
                        table),
                "Share group %s is %s, with %s and a lag of %d. Broker %d coordinates it."
                        .formatted(name(), state, Words.count(members(), "member"), lag, coordinator),
                table);
    }
}
