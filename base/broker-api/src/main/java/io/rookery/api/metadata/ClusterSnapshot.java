package io.rookery.api.metadata;

import io.rookery.protocol.Address;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The cluster at one moment. Nothing in it changes, so a request sees one consistent state without a lock. */
public record ClusterSnapshot(
        int controllerId,
        Map<Integer, BrokerNode> brokers,
        Map<String, TopicState> topics,
        Map<Uuid, String> topicNames,
        long partitionCount) {
    static final int NO_CONTROLLER = -1;
    static final ClusterSnapshot EMPTY = new ClusterSnapshot(NO_CONTROLLER, Map.of(), Map.of(), Map.of());

    public ClusterSnapshot(
            int controllerId,
            Map<Integer, BrokerNode> brokers,
            Map<String, TopicState> topics,
            Map<Uuid, String> topicNames) {
        this(
                controllerId,
                brokers,
                topics,
                topicNames,
                topics.values().stream()
                        .mapToLong(topic -> topic.partitions().size())
                        .sum());
    }

    public Optional<TopicState> topic(String name) {
        return Optional.ofNullable(topics.get(name));
    }

    /** Throws an {@link ApiException} if no topic has the id. */
    public String requireName(Uuid topicId) {
        String name = topicNames.get(topicId);
        if (name == null) {
            throw new ApiException(ErrorCode.UNKNOWN_TOPIC_ID, "No topic is known to have the id " + topicId + ".");
        }
        return name;
    }

    public Optional<PartitionMetadata> partition(TopicPartition id) {
        return topic(id.topic()).map(topic -> topic.partitions().get(id.partition()));
    }

    public List<TopicPartition> partitionIds() {
        return topics.values().stream()
                .flatMap(topic ->
                        topic.partitions().keySet().stream().map(index -> new TopicPartition(topic.name(), index)))
                .toList();
    }

    /** Empty if the broker is not live, or has no such listener. */
    public Optional<Node> node(int brokerId, String listener) {
        return Optional.ofNullable(brokers.get(brokerId))
                .flatMap(broker -> Optional.ofNullable(broker.addresses().get(listener))
                        .map(address -> new Node(brokerId, address.host(), address.port(), broker.rack())));
    }

    /** As {@link #node}. */
    public Optional<Address> address(int brokerId, String listener) {
        return Optional.ofNullable(brokers.get(brokerId))
                .map(broker -> broker.addresses().get(listener));
    }

    public List<Node> nodes(String listener) {
        return nodes(brokers.keySet().stream(), listener);
    }

    public List<Node> nodes(Stream<Integer> brokerIds, String listener) {
        return brokerIds.distinct().flatMap(id -> node(id, listener).stream()).toList();
    }

    /** Clients take an id that is not among the listed brokers for an error, so a dead controller is none. */
    public int liveControllerId() {
        return brokers.containsKey(controllerId) ? controllerId : NO_CONTROLLER;
    }
}
