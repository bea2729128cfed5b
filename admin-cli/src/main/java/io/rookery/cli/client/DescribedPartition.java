package io.rookery.cli.client;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;

/** A partition as the cluster describes it. During a reassignment, its replicas are the old and the new together. */
public record DescribedPartition(
        TopicPartition id, Optional<Integer> leader, List<Integer> replicas, List<Integer> inSync) {
    public static final Comparator<TopicPartition> ORDER =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    public static Stream<DescribedPartition> allOf(TopicDescription topic) {
        return topic.partitions().stream()
                .map(partition -> new DescribedPartition(
                        new TopicPartition(topic.name(), partition.partition()),
                        Optional.ofNullable(partition.leader())
                                .filter(node -> !node.isEmpty())
                                .map(Node::id),
                        partition.replicas().stream().map(Node::id).toList(),
                        partition.isr().stream().map(Node::id).toList()));
    }

    public boolean isLedByPreferred() {
        return leader.equals(Optional.of(replicas.get(0)));
    }
}
