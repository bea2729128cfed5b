package io.rookery.controller.topic;

import io.rookery.controller.placement.BrokerLoad;
import io.rookery.controller.placement.ReplicaPlacer;
import io.rookery.controller.state.ClusterState;
import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ControlledTopic;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.CreatePartitionsRequest;
import io.rookery.registry.cluster.BrokerInfo;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.registry.topics.TopicLayout;
import java.util.List;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Checks the new partitions that one request asks for, and places them. A refusal is an {@link ApiException}.
 * The checks are in Kafka's order, which decides the code when several fail.
 */
final class NewPartitionPlanner {
    private final ClusterState cluster;
    private final RandomGenerator random;
    private final BrokerLoad load;
    private int room = TopicPlanner.MAX_NEW_PARTITIONS;

    NewPartitionPlanner(ClusterState cluster, RandomGenerator random) {
        this.cluster = cluster;
        this.random = random;
        this.load = cluster.load();
    }

    /** The new partitions alone. */
    TopicLayout plan(CreatePartitionsRequest.Topic requested) {
        ControlledTopic topic = growable(requested.name());
        List<List<Integer>> existing =
                topic.partitions().stream().map(ControlledPartition::replicas).toList();
        int count = countToAdd(requested, existing.size());
        List<CreatePartitionsRequest.Assignment> given = requested.assignments();
        List<List<Integer>> replicas = given == null
                ? place(topic, existing, count)
                : checked(
                        topic,
                        given.stream()
                                .map(CreatePartitionsRequest.Assignment::brokerIds)
                                .toList(),
                        count,
                        existing.get(0).size());

        var added = new TopicLayout(topic.id(), new TreeMap<>());
        // They take their number of replicas from partition 0, so it is provisional if that one's is.
        boolean provisional =
                given == null && topic.partition(0).orElseThrow().assignment().provisional();
        replicas.forEach(brokers -> added.partitions()
                .put(
                        existing.size() + added.partitions().size(),
                        provisional ? ReplicaAssignment.byDefault(brokers) : ReplicaAssignment.of(brokers)));
        if (!topic.layout(ControlledPartition::assignment).with(added).fits()) {
            throw refusal(
                    ErrorCode.INVALID_PARTITIONS,
                    topic.name(),
                    "its assignment would not fit in ZooKeeper. Ask for fewer.");
        }
        replicas.forEach(load::add);
        room -= count;
        return added;
    }

    private ControlledTopic growable(String name) {
        ControlledTopic topic = cluster.topic(name)
                .filter(known -> !known.partitions().isEmpty())
                .orElseThrow(() -> refusal(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, name, "there is no such topic. Create it first."));
        if (topic.isDeleting()) {
            throw refusal(ErrorCode.INVALID_TOPIC_EXCEPTION, name, "it is being deleted.");
        }
        if (topic.partitions().stream().anyMatch(ControlledPartition::isReassigning)) {
            throw refusal(
                    ErrorCode.REASSIGNMENT_IN_PROGRESS,
                    name,
                    "some of its partitions are being reassigned. Wait for that, or cancel it.");
        }
        if (IntStream.range(0, topic.partitions().size())
                .anyMatch(index -> topic.partition(index).isEmpty())) {
            throw refusal(ErrorCode.INVALID_PARTITIONS, name, "its znode skips a partition number. Correct it.");
        }
        return topic;
    }

    private int countToAdd(CreatePartitionsRequest.Topic requested, int existing) {
        if (requested.count() <= existing) {
            throw refusal(
                    ErrorCode.INVALID_PARTITIONS,
                    requested.name(),
                    "it already has %d, and %d were asked for. Give the new total; a topic cannot shrink."
                            .formatted(existing, requested.count()));
        }
        if (requested.count() > TopicPlanner.MAX_NEW_PARTITIONS) {
            throw refusal(
                    ErrorCode.INVALID_PARTITIONS,
                    requested.name(),
                    "a topic may have at most %d, not %d."
                            .formatted(TopicPlanner.MAX_NEW_PARTITIONS, requested.count()));
        }
        if (requested.count() - existing > room) {
            throw refusal(
                    ErrorCode.POLICY_VIOLATION,
                    requested.name(),
                    "one request may create at most %d. Add these in another request."
                            .formatted(TopicPlanner.MAX_NEW_PARTITIONS));
        }
        return requested.count() - existing;
    }

    private List<List<Integer>> place(ControlledTopic topic, List<List<Integer>> existing, int count) {
        int factor = existing.get(0).size();
        List<BrokerInfo> live = cluster.brokers().stream().map(LiveBroker::info).toList();
        if (factor > live.size()) {
            throw refusal(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    topic.name(),
                    "its replication factor, %d, exceeds the live broker count, %d. Start %d more."
                            .formatted(factor, live.size(), factor - live.size()));
        }
        return ReplicaPlacer.extend(
                existing,
                count,
                factor,
                TopicPlanner.hosts(live, cluster::isLeaving, cluster::isDrained, factor),
                load,
                random);
    }

    private List<List<Integer>> checked(ControlledTopic topic, List<List<Integer>> given, int count, int factor) {
        if (given.size() != count) {
            throw refusal(
                    ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                    topic.name(),
                    "%d are to be added, and the assignment lists %d. List just the new ones."
                            .formatted(count, given.size()));
        }
        for (List<Integer> brokers : given) {
            if (brokers.size() != factor || !ReplicaAssignment.isWellFormed(brokers)) {
                throw refusal(
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                        topic.name(),
                        "one is assigned to %.200s. Give each %d different broker ids, as partition 0 has."
                                .formatted(brokers, factor));
            }
            List<Integer> absent = brokers.stream()
                    .filter(broker -> cluster.broker(broker).isEmpty())
                    .toList();
            if (!absent.isEmpty()) {
                throw refusal(
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                        topic.name(),
                        "the brokers %.200s are not running. Start them, or choose others.".formatted(absent));
            }
        }
        return given;
    }

    private static ApiException refusal(ErrorCode code, String name, String reason) {
        return new ApiException(code, "Cannot add partitions to topic '%.300s': %s".formatted(name, reason));
    }
}
