package io.rookery.cli.queue;

import static java.util.Objects.requireNonNull;

import io.rookery.cli.client.AdminConnection;
import io.rookery.cli.client.BrokerCalls;
import io.rookery.cli.client.DescribedPartition;
import io.rookery.cli.console.CommandException;
import io.rookery.cli.console.Words;
import io.rookery.cli.group.DescribedShareGroup;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.DescribeSharePartitionsRequest;
import io.rookery.protocol.message.DescribeSharePartitionsResponse;
import io.rookery.queues.settings.ShareSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;

/** A share group, and what the leaders of its partitions say of it. */
record DescribedQueue(DescribedShareGroup group, List<Part> parts) {

    /** A partition in which the group has state. The summary is empty if its leader gave none. */
    record Part(
            TopicPartition id,
            Uuid topicId,
            Optional<DescribeSharePartitionsResponse.Partition> summary,
            Optional<String> trouble) {
        Optional<Long> count(ToLongFunction<DescribeSharePartitionsResponse.Partition> field) {
            return summary.map(field::applyAsLong);
        }

        Optional<Long> oldestSeconds() {
            return count(DescribeSharePartitionsResponse.Partition::oldestTimestamp)
                    .filter(timestamp -> timestamp >= 0)
                    .map(timestamp -> Math.max(0, System.currentTimeMillis() - timestamp) / 1000);
        }

        /** Why deleting its state might drop dead letters. */
        Optional<String> objectionToDeletion() {
            if (summary.isEmpty()) {
                return Optional.of(
                        "%s may have dead letters still to write. %s 'rookery group delete' deletes the group regardless."
                                .formatted(id, trouble.orElseThrow()));
            }
            return count(DescribeSharePartitionsResponse.Partition::deadLettersWaiting)
                    .filter(unwritten -> unwritten > 0)
                    .map(unwritten ->
                            "%s has %s still to write. 'rookery queue describe' says why. To give them up, set the group's %s to an empty value."
                                    .formatted(
                                            id,
                                            Words.count(unwritten, "dead letter"),
                                            ShareSettings.DEAD_LETTER_TOPIC.name()));
        }

        Stream<String> problems() {
            return Stream.of(
                            trouble,
                            summary.map(DescribeSharePartitionsResponse.Partition::problem),
                            summary.map(DescribeSharePartitionsResponse.Partition::deadLetterProblem))
                    .flatMap(Optional::stream)
                    .map(problem -> id + ": " + problem);
        }
    }

    static DescribedQueue read(AdminConnection connection, String name) {
        return of(connection, DescribedShareGroup.requireQueue(connection, name));
    }

    static DescribedQueue of(AdminConnection connection, DescribedShareGroup group) {
        Set<TopicPartition> started = group.offsets(connection).keySet();
        Map<String, Uuid> ids = new HashMap<>();
        List<DescribedPartition> partitions = new ArrayList<>();
        connection
                .describe(started.stream().map(TopicPartition::topic).toList())
                .forEach(topic -> {
                    ids.put(topic.name(), idOf(topic));
                    DescribedPartition.allOf(topic)
                            .filter(partition -> started.contains(partition.id()))
                            .forEach(partitions::add);
                });
        Function<DescribedPartition, Uuid> idOf =
                partition -> requireNonNull(ids.get(partition.id().topic()));
        Map<Integer, Node> brokers = connection.brokers();
        Map<Node, DescribeSharePartitionsRequest> requests = new HashMap<>();
        for (DescribedPartition partition : partitions) {
            partition
                    .leader()
                    .map(brokers::get)
                    .ifPresent(leader -> requests.computeIfAbsent(
                                    leader,
                                    first -> new DescribeSharePartitionsRequest(group.name(), false, new ArrayList<>()))
                            .topics()
                            .add(new DescribeSharePartitionsRequest.Topic(
                                    idOf.apply(partition),
                                    List.of(partition.id().partition()))));
        }
        Map<Node, DescribeSharePartitionsResponse> answers =
                new BrokerCalls(connection.cluster(), AdminConnection.BRIEFLY_MILLIS).call(requests, 0);
        return new DescribedQueue(
                group,
                partitions.stream()
                        .map(partition -> part(
                                partition.id(),
                                idOf.apply(partition),
                                partition.leader().map(brokers::get).map(answers::get)))
                        .toList());
    }

    static Uuid idOf(TopicDescription topic) {
        return new Uuid(
                topic.topicId().getMostSignificantBits(), topic.topicId().getLeastSignificantBits());
    }

    List<String> topics() {
        return parts.stream().map(part -> part.id().topic()).distinct().toList();
    }

    /** Empty if a partition's is unknown. */
    Optional<Long> total(ToLongFunction<DescribeSharePartitionsResponse.Partition> field) {
        return parts.stream().allMatch(part -> part.summary().isPresent())
                ? Optional.of(parts.stream()
                        .flatMap(part -> part.summary().stream())
                        .mapToLong(field)
                        .sum())
                : Optional.empty();
    }

    Optional<Long> oldestSeconds() {
        return parts.stream().flatMap(part -> part.oldestSeconds().stream()).max(Long::compare);
    }

    void requireNoWorkers(String verb) {
        if (group.members() > 0) {
            throw new CommandException("Cannot %s queue '%s': it has %s. Stop them first."
                    .formatted(verb, group.name(), Words.count(group.members(), "worker")));
        }
    }

    private static Part part(TopicPartition id, Uuid topicId, Optional<DescribeSharePartitionsResponse> response) {
        Optional<DescribeSharePartitionsResponse.Partition> answer = response.stream()
                .flatMap(given -> given.topics().stream())
                .filter(topic -> topic.topicId().equals(topicId))
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.partitionIndex() == id.partition())
                .findFirst();
        if (answer.filter(given -> given.errorCode() == ErrorCode.NONE).isPresent()) {
            return new Part(id, topicId, answer, Optional.empty());
        }
        return new Part(
                id,
                topicId,
                Optional.empty(),
                answer.map(given -> Objects.requireNonNullElse(
                                given.errorMessage(), given.errorCode().name()))
                        .or(() -> response.map(DescribeSharePartitionsResponse::errorMessage))
                        .or(() -> Optional.of(
                                "It has no leader that answers. 'rookery health' shows the brokers that are down.")));
    }
}
