package io.rookery.api.metadata;

import io.rookery.protocol.Address;
import io.rookery.protocol.Grouping;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.SecurityProtocol;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.UpdateMetadataRequest;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.TreePMap;

/** Makes the next snapshot from an UpdateMetadata request, copying only the topics that it names. The maps share the rest. */
final class MetadataUpdate {
    private static final int BEING_DELETED = -2;

    private final Set<String> named = new LinkedHashSet<>();
    private final Map<List<Integer>, List<Integer>> brokerLists = new HashMap<>();

    private TreePMap<String, TopicState> topics = TreePMap.empty();
    private PMap<Uuid, String> topicNames = HashTreePMap.empty();
    private long partitionCount;

    private MetadataUpdate() {}

    static TopicChanges apply(ClusterSnapshot before, UpdateMetadataRequest request) {
        var update = new MetadataUpdate();
        // A broker that was cut off has missed deletions, which only a list of everything can show.
        if (MetadataCache.isComplete(request)) {
            update.named.addAll(before.topics().keySet());
        } else {
            update.keep(before);
        }
        request.topicStates().forEach(update::change);
        Grouping.byTopic(
                        request.ungroupedPartitionStates(),
                        UpdateMetadataRequest.Partition::topicName,
                        (name, partitions) -> new UpdateMetadataRequest.Topic(name, Uuid.ZERO, partitions))
                .forEach(update::change);
        Map<Integer, BrokerNode> brokers = new TreeMap<>();
        request.liveBrokers().forEach(broker -> brokers.put(broker.id(), node(broker)));
        return update.outcome(before, request.controllerId(), brokers);
    }

    /** Some partitions of a topic that this broker has missed must not pass for all of them. */
    static UpdateMetadataRequest knownPart(ClusterSnapshot before, UpdateMetadataRequest preview) {
        return preview.toBuilder()
                .topicStates(preview.topicStates().stream()
                        .filter(topic -> before.topic(topic.topicName())
                                .filter(known -> known.id().equals(topic.topicId())
                                        && topic.partitionStates().stream()
                                                .allMatch(each ->
                                                        known.partitions().containsKey(each.partitionIndex())))
                                .isPresent())
                        .toList())
                .build();
    }

    /** The partitions must be in the snapshot. */
    static TopicChanges replace(
            ClusterSnapshot before, int controllerId, Map<TopicPartition, PartitionMetadata> partitions) {
        Map<String, TopicState> copies = new HashMap<>();
        partitions.forEach((id, partition) -> copies.computeIfAbsent(id.topic(), name -> {
                    TopicState known = before.topic(name).orElseThrow();
                    return new TopicState(name, known.id(), new TreeMap<>(known.partitions()));
                })
                .partitions()
                .put(id.partition(), partition));
        var update = new MetadataUpdate();
        update.keep(before);
        update.topics = update.topics.plusAll(copies);
        update.named.addAll(copies.keySet());
        return update.outcome(before, controllerId, before.brokers());
    }

    /**
     * The topics that the request says are being deleted. One that a list of everything merely lacks, or that has another
     * id, is not among them: its node may have been lost.
     */
    static Set<String> deletedBy(UpdateMetadataRequest request, ClusterSnapshot before, ClusterSnapshot after) {
        return Stream.concat(
                        request.topicStates().stream()
                                .filter(topic ->
                                        topic.partitionStates().stream().anyMatch(MetadataUpdate::isBeingDeleted))
                                .map(UpdateMetadataRequest.Topic::topicName),
                        request.ungroupedPartitionStates().stream()
                                .filter(MetadataUpdate::isBeingDeleted)
                                .map(UpdateMetadataRequest.Partition::topicName))
                .filter(name ->
                        before.topic(name).isPresent() && after.topic(name).isEmpty())
                .collect(Collectors.toSet());
    }

    private static boolean isBeingDeleted(UpdateMetadataRequest.Partition partition) {
        return partition.leader() == BEING_DELETED;
    }

    private void keep(ClusterSnapshot before) {
        topics = before.topics() instanceof TreePMap<String, TopicState> shared
                ? shared
                : TreePMap.from(before.topics());
        topicNames = before.topicNames() instanceof PMap<Uuid, String> shared
                ? shared
                : HashTreePMap.from(before.topicNames());
        partitionCount = before.partitionCount();
    }

    private TopicChanges outcome(ClusterSnapshot before, int controllerId, Map<Integer, BrokerNode> brokers) {
        return new TopicChanges(
                before, new ClusterSnapshot(controllerId, brokers, topics, topicNames, partitionCount), named);
    }

    private void change(UpdateMetadataRequest.Topic change) {
        named.add(change.topicName());
        NavigableMap<Integer, PartitionMetadata> partitions = new TreeMap<>();
        Uuid id = change.topicId();
        TopicState known = topics.get(change.topicName());
        if (known != null) {
            topicNames = topicNames.minus(known.id());
            partitionCount -= known.partitions().size();
            id = id.isZero() ? known.id() : id;
            if (known.id().isZero() || known.id().equals(id)) {
                partitions.putAll(known.partitions());
            }
        }
        for (var partition : change.partitionStates()) {
            if (isBeingDeleted(partition)) {
                partitions.remove(partition.partitionIndex());
            } else {
                partitions.put(
                        partition.partitionIndex(),
                        new PartitionMetadata(
                                new LeaderAndEpoch(partition.leader(), partition.leaderEpoch()),
                                partition.zkVersion(),
                                shared(partition.replicas()),
                                shared(partition.isr()),
                                shared(partition.offlineReplicas()),
                                shared(partition.eligibleReplicas()),
                                shared(partition.lastEligibleReplicas())));
            }
        }
        if (partitions.isEmpty()) {
            topics = topics.minus(change.topicName());
        } else {
            topics = topics.plus(change.topicName(), new TopicState(change.topicName(), id, partitions));
            partitionCount += partitions.size();
            if (!id.isZero()) {
                topicNames = topicNames.plus(id, change.topicName());
            }
        }
    }

    // Thousands of partitions have the same few lists of brokers.
    private List<Integer> shared(List<Integer> brokers) {
        return brokerLists.computeIfAbsent(brokers, List::copyOf);
    }

    // Before version 3 a listener is named after its protocol, and version 0 has only a plain one.
    private static BrokerNode node(UpdateMetadataRequest.Broker broker) {
        Map<String, Address> addresses = new HashMap<>();
        if (!broker.v0Host().isEmpty()) {
            addresses.put(SecurityProtocol.PLAINTEXT.name(), new Address(broker.v0Host(), broker.v0Port()));
        }
        for (var endpoint : broker.endpoints()) {
            String listener = !endpoint.listener().isEmpty()
                    ? endpoint.listener()
                    : Stream.of(SecurityProtocol.values())
                            .filter(protocol -> protocol.id() == endpoint.securityProtocol())
                            .map(SecurityProtocol::name)
                            .findFirst()
                            .orElse("");
            addresses.put(listener, new Address(endpoint.host(), endpoint.port()));
        }
        return new BrokerNode(broker.id(), addresses, broker.rack());
    }
}
