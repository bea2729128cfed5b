package io.rookery.console.queue;

import static java.util.Objects.requireNonNull;

import io.rookery.console.survey.OffsetRanges;
import io.rookery.console.visitor.ConsoleException;
import io.rookery.console.visitor.VisitorClient;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeShareGroupOffsetsRequest;
import io.rookery.protocol.message.DescribeShareGroupOffsetsResponse;
import io.rookery.protocol.message.DescribeSharePartitionsRequest;
import io.rookery.protocol.message.DescribeSharePartitionsResponse.Partition;
import io.rookery.queues.redrive.PartitionRedrive;
import io.rookery.queues.redrive.QueueRedrive;
import io.rookery.runtime.Quoting;
import io.rookery.runtime.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;

/** The partitions in which a share group has state, and what their leaders say of it. */
public record QueueSurvey(SortedMap<TopicPartition, Part> parts) {
    private static final int OFFSETS_VERSION = 1;
    private static final String SILENT = "It has no leader that answers.";

    /** The summary has an error, and a message, if the leader gave none. */
    public record Part(Uuid topicId, Partition summary) {}

    /** In the topics that the visitor may describe. */
    public static CompletionStage<QueueSurvey> of(VisitorClient client, String group) {
        var request =
                new DescribeShareGroupOffsetsRequest(List.of(new DescribeShareGroupOffsetsRequest.Group(group, null)));
        return client.coordinatorOf(group)
                .thenCompose(coordinator -> client.send(coordinator, request, OFFSETS_VERSION))
                .thenCompose(answer -> {
                    DescribeShareGroupOffsetsResponse.Group found =
                            answer.groups().get(0);
                    ConsoleException.check(
                            "show queue " + Quoting.quote(group), found.errorCode(), found.errorMessage());
                    var survey = new QueueSurvey(new TreeMap<>());
                    found.topics()
                            .forEach(topic -> topic.partitions()
                                    .forEach(partition -> survey.parts.put(
                                            new TopicPartition(topic.topicName(), partition.partitionIndex()),
                                            new Part(
                                                    topic.topicId(),
                                                    Partition.builder()
                                                            .errorCode(ErrorCode.LEADER_NOT_AVAILABLE)
                                                            .errorMessage(SILENT)
                                                            .build()))));
                    return survey.askLeaders(client.impatient(), group);
                });
    }

    /**
     * Empty if the group has no state there. It throws if that state is unknown.
     *
     * @param verb completes "Cannot ..." before the partition's name
     */
    public Optional<Part> require(TopicPartition id, String verb) {
        Optional<Part> part = Optional.ofNullable(parts.get(id));
        part.map(Part::summary)
                .ifPresent(summary ->
                        ConsoleException.check(verb + " " + id, summary.errorCode(), summary.errorMessage()));
        return part;
    }

    public QueueRedrive redrive(String group, Uuid deadLetterTopicId) {
        return new QueueRedrive(
                group,
                deadLetterTopicId,
                id -> require(id, "tell what was sent back to")
                        .map(part -> new PartitionRedrive.Source(
                                id, part.topicId(), part.summary().redriveMarks())));
    }

    private CompletionStage<QueueSurvey> askLeaders(VisitorClient client, String group) {
        Map<Uuid, String> names = new HashMap<>();
        parts.forEach((id, part) -> names.put(part.topicId(), id.topic()));
        return Stages.all(OffsetRanges.byLeader(parts.keySet(), client).entrySet().stream()
                        .map(led -> client.ask(led.getKey(), request(group, led.getValue()), 0))
                        .toList())
                .thenApply(answers -> {
                    answers.stream()
                            .flatMap(Optional::stream)
                            .flatMap(answer -> answer.topics().stream())
                            .forEach(topic -> topic.partitions()
                                    .forEach(summary -> parts.put(
                                            new TopicPartition(
                                                    requireNonNull(names.get(topic.topicId())),
                                                    summary.partitionIndex()),
                                            new Part(topic.topicId(), summary))));
                    return this;
                });
    }

    private DescribeSharePartitionsRequest request(String group, List<TopicPartition> led) {
        return new DescribeSharePartitionsRequest(
                group,
                false,
                Grouping.byTopic(
                        led,
                        TopicPartition::topic,
                        (topic, ids) -> new DescribeSharePartitionsRequest.Topic(
                                requireNonNull(parts.get(ids.get(0))).topicId(),
                                ids.stream().map(TopicPartition::partition).toList())));
    }
}
