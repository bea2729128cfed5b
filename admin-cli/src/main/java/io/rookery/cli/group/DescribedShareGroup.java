package io.rookery.cli.group;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Console;
import io.rookery.cli.console.Json;
import io.rookery.cli.console.Table;
import io.rookery.cli.console.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.ShareGroupDescription;
import org.apache.kafka.clients.admin.ShareMemberDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** What a share group's coordinator knows of it. */
record DescribedShareGroup(ShareGroupDescription group) {
    /** Empty also on a cluster that has no share groups. */
    static Optional<DescribedShareGroup> read(AdminConnection connection, String name) {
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

    /** A row for each partition that a member reads. */
    void show(Console console) {
        var readers = new Table("TOPIC", "PARTITION", "CLIENT", "HOST");
        group.members().stream()
                .flatMap(member ->
                        member.assignment().topicPartitions().stream().map(partition -> Map.entry(partition, member)))
                .sorted(Map.Entry.<TopicPartition, ShareMemberDescription>comparingByKey(DescribedPartition.ORDER)
                        .thenComparing(entry -> entry.getValue().clientId()))
                .forEach(entry -> readers.add(
                        entry.getKey().topic(),
                        entry.getKey().partition(),
                        entry.getValue().clientId(),
                        entry.getValue().host()));
        String state = group.groupState().toString();
        int members = group.members().size();
        int coordinator = group.coordinator().id();
        console.show(
                Json.object(
                        "name",
                        group.groupId(),
                        "type",
                        "share",
                        "state",
                        state,
                        "members",
                        members,
                        "coordinator",
                        coordinator,
                        "partitions",
                        readers),
                "Share group %s is %s, with %s. Broker %d coordinates it."
                        .formatted(group.groupId(), state, Words.count(members, "member"), coordinator),
                readers);
    }
}
