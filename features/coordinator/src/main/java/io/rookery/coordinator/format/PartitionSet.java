package io.rookery.coordinator.format;

import io.rookery.protocol.MessageReader;
import io.rookery.protocol.MessageWriter;
import io.rookery.protocol.Uuid;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** An immutable, sorted set of partitions. */
public record PartitionSet(List<TopicIdPartition> list) {
    public static final PartitionSet NONE = new PartitionSet(List.of());

    public PartitionSet {
        list = List.copyOf(new TreeSet<>(list));
    }

    public static PartitionSet of(Uuid topicId, List<Integer> indexes) {
        return new PartitionSet(indexes.stream()
                .map(index -> new TopicIdPartition(topicId, index))
                .toList());
    }

    public static PartitionSet union(List<PartitionSet> parts) {
        return new PartitionSet(
                parts.stream().flatMap(part -> part.list.stream()).toList());
    }

    public boolean isEmpty() {
        return list.isEmpty();
    }

    public boolean contains(TopicIdPartition partition) {
        return Collections.binarySearch(list, partition) >= 0;
    }

    public boolean overlaps(PartitionSet other) {
        return list.stream().anyMatch(other::contains);
    }

    public PartitionSet plus(PartitionSet other) {
        return other.isEmpty() ? this : union(List.of(this, other));
    }

    public PartitionSet minus(PartitionSet other) {
        return where(partition -> !other.contains(partition));
    }

    public PartitionSet where(Predicate<TopicIdPartition> test) {
        return new PartitionSet(list.stream().filter(test).toList());
    }

    /** One element for each topic, made from its id and its partitions' indexes. */
    public <T> List<T> byTopic(BiFunction<Uuid, List<Integer>, T> element) {
        Map<Uuid, List<Integer>> indexes = new LinkedHashMap<>();
        for (TopicIdPartition partition : list) {
            indexes.computeIfAbsent(partition.topicId(), id -> new ArrayList<>())
                    .add(partition.index());
        }
        return indexes.entrySet().stream()
                .map(topic -> element.apply(topic.getKey(), topic.getValue()))
                .toList();
    }

    public static PartitionSet read(MessageReader in) {
        return union(in.array(topic -> of(topic.uuid(), topic.array(MessageReader::int32))));
    }

    public void write(MessageWriter out) {
        out.array(byTopic(Map::entry), (into, topic) -> {
            into.uuid(topic.getKey());
            into.array(topic.getValue(), MessageWriter::int32);
        });
    }
}
