package io.rookery.cli.group;

import io.rookery.cli.client.AdminConnection;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** What a group's coordinator knows of it. */
record DescribedGroup(Optional<ConsumerGroupDescription> description, Map<TopicPartition, Long> committed) {
    static DescribedGroup read(AdminConnection connection, String name) {
        String action = "describe group '" + name + "'";
        KafkaFuture<Map<String, ConsumerGroupDescription>> described =
                connection.admin().describeConsumerGroups(List.of(name)).all();
        Map<TopicPartition, Long> committed = new HashMap<>();
        connection
                .awaitUnless(
                        GroupIdNotFoundException.class,
                        connection.admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata(),
                        action)
                .orElse(Map.of())
                .forEach((partition, offset) -> {
                    if (offset != null) {
                        committed.put(partition, offset.offset());
                    }
                });
        // Kafka 3.9 describes a group that does not exist as dead.
        return new DescribedGroup(
                connection
                        .awaitUnless(GroupIdNotFoundException.class, described, action)
                        .map(groups -> groups.get(name))
                        .filter(group -> group.groupState() != GroupState.DEAD),
                committed);
    }

    Collection<MemberDescription> members() {
        return description.map(ConsumerGroupDescription::members).orElse(List.of());
    }

    Optional<Long> committed(TopicPartition partition) {
        return Optional.ofNullable(committed.get(partition));
    }
}
