package io.rookery.queues.redrive;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Sorts a queue's dead letters by the partition that is to get them back, and adds up what came of them. */
public final class QueueRedrive {
    /** What a dead letter is to the queue. One that is unplaced names no partition in which the queue has state. */
    public enum Standing {
        PENDING,
        SENT_BEFORE,
        UNPLACED
    }

    private record Origin(TopicPartition source, int deadLetterPartition) {}

    private final String group;
    private final Uuid deadLetterTopicId;
    private final Function<TopicPartition, Optional<PartitionRedrive.Source>> sources;
    private final Map<Origin, PartitionRedrive> partitions = new LinkedHashMap<>();

    /** The function may throw for a partition whose leader has not answered. */
    public QueueRedrive(
            String group, Uuid deadLetterTopicId, Function<TopicPartition, Optional<PartitionRedrive.Source>> sources) {
        this.group = group;
        this.deadLetterTopicId = deadLetterTopicId;
        this.sources = sources;
    }

    /** In the order of the dead-letter topic. */
    public Standing add(DeadLetter letter) {
        return sources.apply(letter.source())
                .map(source -> partitions.computeIfAbsent(
                        new Origin(letter.source(), letter.partition()),
                        origin -> new PartitionRedrive(group, source, deadLetterTopicId, letter.partition())))
                .map(partition -> partition.add(letter) ? Standing.PENDING : Standing.SENT_BEFORE)
                .orElse(Standing.UNPLACED);
    }

    public Collection<PartitionRedrive> partitions() {
        return partitions.values();
    }

    public int pending() {
        return partitions().stream().mapToInt(PartitionRedrive::pending).sum();
    }

    public int sent() {
        return partitions().stream().mapToInt(PartitionRedrive::sent).sum();
    }

    /** Those whose records the group has not finished, and so gets anyway. */
    public int unfinished() {
        return partitions().stream().mapToInt(PartitionRedrive::unfinished).sum();
    }

    /** Those whose records have left the topic. */
    public List<DeadLetter> missing() {
        return partitions().stream().flatMap(each -> each.missing().stream()).toList();
    }
}
