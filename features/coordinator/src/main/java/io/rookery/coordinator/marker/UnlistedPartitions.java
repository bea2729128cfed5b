package io.rookery.coordinator.marker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metadata.Node;
import io.rookery.protocol.Address;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.message.DescribeLogDirsRequest;
import io.rookery.protocol.message.DescribeLogDirsResponse;
import io.rookery.protocol.message.RequestChannel;
import io.rookery.registry.backup.AwaitedBrokers;
import io.rookery.runtime.Stages;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedDeque;

/**
 * Tells the deleted partitions among those that the metadata lacks. One that has only lost its znode can be served
 * again, and without its marker, the producer's next one would decide its records.
 */
final class UnlistedPartitions {
    private static final int VERSION = 4;
    private static final int MOST_REMEMBERED = 1000;

    private final MetadataCache metadata;
    private final MarkerChannelManager.Destinations destinations;
    private final AwaitedBrokers awaited;
    // The topics of whose deletion the controller has told this broker, oldest first.
    private final Deque<String> deleted = new ConcurrentLinkedDeque<>();

    UnlistedPartitions(MetadataCache metadata, MarkerChannelManager.Destinations destinations, AwaitedBrokers awaited) {
        this.metadata = metadata;
        this.destinations = destinations;
        this.awaited = awaited;
        metadata.onChange((before, after) -> deleted.removeIf(after.topics()::containsKey));
        metadata.onTopicsDeleted(names -> {
            deleted.addAll(names);
            for (int extra = deleted.size() - MOST_REMEMBERED; extra > 0; extra--) {
                deleted.remove();
            }
        });
    }

    /** Some or all of those that are deleted. Ask again about the others. */
    CompletionStage<List<TopicPartition>> deletedAmong(List<TopicPartition> partitions) {
        List<TopicPartition> known =
                partitions.stream().filter(id -> deleted.contains(id.topic())).toList();
        return known.isEmpty() ? withoutLogs(partitions) : completedFuture(known);
    }

    /** Those of which no broker has a log, in its place or set aside. It is none while a broker has yet to say. */
    private CompletionStage<List<TopicPartition>> withoutLogs(List<TopicPartition> partitions) {
        var request = new DescribeLogDirsRequest(
                Grouping.byTopic(
                        partitions,
                        TopicPartition::topic,
                        (topic, ids) -> new DescribeLogDirsRequest.Topic(
                                topic,
                                ids.stream().map(TopicPartition::partition).toList())),
                true);
        return Stages.all(metadata.snapshot().nodes(destinations.listener()).stream()
                        .map(node -> ask(node, request))
                        .toList())
                .thenCombine(
                        awaited.refusal(),
                        (answers, restoring) -> partitions.stream()
                                .filter(id ->
                                        restoring.isEmpty() && answers.stream().noneMatch(answer -> holds(answer, id)))
                                .toList())
                .exceptionally(unanswered -> List.of());
    }

    private CompletionStage<DescribeLogDirsResponse> ask(Node broker, DescribeLogDirsRequest request) {
        RequestChannel channel = destinations.connect().apply(new Address(broker.host(), broker.port()));
        return channel.send(request, VERSION).whenComplete((answer, failure) -> channel.close());
    }

    private static boolean holds(DescribeLogDirsResponse answer, TopicPartition id) {
        return answer.results().stream()
                        .flatMap(directory -> directory.topics().stream())
                        .filter(topic -> topic.name().equals(id.topic()))
                        .flatMap(topic -> topic.partitions().stream())
                        .anyMatch(log -> log.partitionIndex() == id.partition())
                || Objects.requireNonNullElse(answer.strayLogs(), List.<DescribeLogDirsResponse.StrayLog>of()).stream()
                        .anyMatch(
                                stray -> stray.ownerTopic().equals(id.topic()) && stray.partition() == id.partition());
    }
}
