package io.rookery.console.survey;

import static java.util.Objects.requireNonNull;

import io.rookery.api.metadata.PartitionMetadata;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.ListOffsetsRequest;
import io.rookery.protocol.message.ListOffsetsResponse;
import io.rookery.runtime.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** Asks leaders where their partitions start and end. */
public final class OffsetRanges {
    private static final int VERSION = 5;
    private static final int CONSUMER = -1;
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;

    private OffsetRanges() {}

    /** A partition whose leader does not answer is left out. */
    public static CompletionStage<Map<TopicPartition, OffsetRange>> of(
            Collection<TopicPartition> partitions, ClusterQueries queries) {
        return ranges(partitions, false, queries);
    }

    /** The same, but each range ends before the first transaction that is open. */
    public static CompletionStage<Map<TopicPartition, OffsetRange>> stable(
            Collection<TopicPartition> partitions, ClusterQueries queries) {
        return ranges(partitions, true, queries);
    }

    /** The high watermarks, or the last stable offsets. */
    public static CompletionStage<Map<TopicPartition, Long>> ends(
            Collection<TopicPartition> partitions, boolean stable, ClusterQueries queries) {
        return offsets(byLeader(partitions, queries), LATEST, stable, queries);
    }

    /** The first offset in each range with this timestamp or a later one, and the range's end if it has none. */
    public static CompletionStage<Map<TopicPartition, Long>> firstAt(
            long timestamp, Map<TopicPartition, OffsetRange> ranges, ClusterQueries queries) {
        return offsets(byLeader(ranges.keySet(), queries), timestamp, false, queries)
                .thenApply(found -> {
                    found.replaceAll((id, offset) -> {
                        OffsetRange range = requireNonNull(ranges.get(id));
                        return offset < 0 ? range.end() : Math.min(offset, range.end());
                    });
                    return found;
                });
    }

    public static Map<Integer, List<TopicPartition>> byLeader(
            Collection<TopicPartition> partitions, ClusterQueries queries) {
        Map<Integer, List<TopicPartition>> byLeader = new TreeMap<>();
        for (TopicPartition id : partitions) {
            queries.metadata()
                    .snapshot()
                    .partition(id)
                    .map(PartitionMetadata::term)
                    .ifPresent(term -> byLeader.computeIfAbsent(term.leader(), leader -> new ArrayList<>())
                            .add(id));
        }
        return byLeader;
    }

    private static CompletionStage<Map<TopicPartition, OffsetRange>> ranges(
            Collection<TopicPartition> partitions, boolean stable, ClusterQueries queries) {
        Map<Integer, List<TopicPartition>> byLeader = byLeader(partitions, queries);
        return offsets(byLeader, EARLIEST, stable, queries)
                .thenCombine(offsets(byLeader, LATEST, stable, queries), (starts, ends) -> {
                    Map<TopicPartition, OffsetRange> ranges = new HashMap<>();
                    starts.forEach((id, start) -> {
                        Long end = ends.get(id);
                        if (end != null) {
                            ranges.put(id, new OffsetRange(start, end));
                        }
                    });
                    return ranges;
                });
    }

    private static CompletionStage<Map<TopicPartition, Long>> offsets(
            Map<Integer, List<TopicPartition>> byLeader, long time, boolean stable, ClusterQueries queries) {
        return Stages.all(byLeader.entrySet().stream()
                        .map(led -> queries.ask(led.getKey(), request(led.getValue(), time, stable), VERSION))
                        .toList())
                .thenApply(answers -> {
                    Map<TopicPartition, Long> offsets = new HashMap<>();
                    answers.stream().flatMap(Optional::stream).forEach(answer -> read(answer, offsets));
                    return offsets;
                });
    }

    private static ListOffsetsRequest request(List<TopicPartition> partitions, long time, boolean stable) {
        var asked = ListOffsetsRequest.Partition.builder().timestamp(time);
        return new ListOffsetsRequest(
                CONSUMER,
                (byte) (stable ? 1 : 0),
                Grouping.byTopic(
                        partitions,
                        TopicPartition::topic,
                        (topic, ids) -> new ListOffsetsRequest.Topic(
                                topic,
                                ids.stream()
                                        .map(id -> asked.partitionIndex(id.partition())
                                                .build())
                                        .toList())),
                0);
    }

    private static void read(ListOffsetsResponse answer, Map<TopicPartition, Long> offsets) {
        for (var topic : answer.topics()) {
            for (var partition : topic.partitions()) {
                if (partition.errorCode() == ErrorCode.NONE) {
                    offsets.put(new TopicPartition(topic.name(), partition.partitionIndex()), partition.offset());
                }
            }
        }
    }
}
