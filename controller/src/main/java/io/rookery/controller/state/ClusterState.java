package io.rookery.controller.state;

import io.rookery.controller.placement.BrokerLoad;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.TopicNames;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.cluster.HealingState;
import io.rookery.registry.cluster.LiveBroker;
import io.rookery.registry.configs.ConfigEntity;
import io.rookery.registry.handover.ImpairedBroker;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.runtime.ThreadOwner;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The brokers and topics as one controller knows them. Only its event queue touches this, which each change checks. */
public final class ClusterState {
    private record ReportNumber(long brokerEpoch, long number) {}

    private final NavigableMap<Integer, LiveBroker> brokers = new TreeMap<>();
    private final Set<Integer> leaving = new HashSet<>();
    private final Map<String, ControlledTopic> topics = new LinkedHashMap<>();
    private final Map<Uuid, ControlledTopic> topicsById = new HashMap<>();
    private final Map<String, String> namesByCollisionKey = new HashMap<>();
    private final Map<Integer, ReportNumber> latestReports = new HashMap<>();
    private List<ImpairedBroker> impairedBrokers = List.of();
    private final BrokerLoad load = new BrokerLoad();
    private final MinimumIsrs minimumIsrs;
    private final ThreadOwner owner;
    private HealingState healingState = HealingState.INITIAL;
    private long partitionCount;

    public ClusterState(ThreadOwner owner) {
        this.owner = owner;
        this.minimumIsrs = new MinimumIsrs(owner);
    }

    /** The answer to a request about a partition that is not here. */
    public static ApiException unknown(TopicPartition id) {
        return new ApiException(
                ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                "There is no partition %d of a topic '%.300s'. Check the name and the number."
                        .formatted(id.partition(), id.topic()));
    }

    public List<LiveBroker> brokers() {
        return List.copyOf(brokers.values());
    }

    public Optional<LiveBroker> broker(int id) {
        return Optional.ofNullable(brokers.get(id));
    }

    /** Whether this very registration is still in force. */
    public boolean isLive(LiveBroker broker) {
        return broker(broker.id())
                .filter(current -> current.epoch() == broker.epoch())
                .isPresent();
    }

    /** False for a broker that is known to be Kafka, which would leave the records of its removals in ZooKeeper for ever. */
    public boolean mayReadRemovals(int broker) {
        return broker(broker).filter(LiveBroker::isKafka).isEmpty();
    }

    public boolean isLeaving(int broker) {
        return leaving.contains(broker);
    }

    public boolean isDrained(int broker) {
        return healingState.drained().contains(broker);
    }

    public HealingState healingState() {
        return healingState;
    }

    public void adopt(HealingState stored) {
        owner.checkOwner();
        healingState = stored;
    }

    public void add(LiveBroker broker) {
        owner.checkOwner();
        brokers.put(broker.id(), broker);
    }

    public void remove(LiveBroker broker) {
        owner.checkOwner();
        brokers.remove(broker.id());
        leaving.remove(broker.id());
    }

    /** Returns whether it was not marked before. */
    public boolean markLeaving(int broker) {
        owner.checkOwner();
        return leaving.add(broker);
    }

    public Collection<ControlledTopic> topics() {
        return Collections.unmodifiableCollection(topics.values());
    }

    public Optional<ControlledTopic> topic(String name) {
        return Optional.ofNullable(topics.get(name));
    }

    public Optional<ControlledTopic> topic(Uuid id) {
        return Optional.ofNullable(topicsById.get(id));
    }

    /** The name of a topic that has this {@link TopicNames#collisionKey}. */
    public Optional<String> topicWithCollisionKey(String key) {
        return Optional.ofNullable(namesByCollisionKey.get(key));
    }

    public Optional<ControlledPartition> partition(TopicPartition id) {
        return topic(id.topic()).flatMap(topic -> topic.partition(id.partition()));
    }

    public List<ControlledPartition> partitions() {
        return topics.values().stream()
                .flatMap(topic -> topic.partitions().stream())
                .toList();
    }

    public long partitionCount() {
        return partitionCount;
    }

    public List<ControlledPartition> partitionsOn(int broker) {
        return partitions().stream()
                .filter(partition -> partition.replicas().contains(broker))
                .toList();
    }

    public MinimumIsrs minimumIsrs() {
        return minimumIsrs;
    }

    public Election election(ControlledPartition partition, int controllerEpoch) {
        return election(partition, partition.assignment(), controllerEpoch);
    }

    /** For a partition that is about to have this assignment. */
    public Election election(ControlledPartition partition, ReplicaAssignment assignment, int controllerEpoch) {
        // A replica that a reassignment is still filling must not raise the bar for writes.
        int settled = assignment.replicas().size() - assignment.adding().size();
        var logFacts = new ReplicaLogFacts(
                id -> broker(id).map(LiveBroker::intactSince).orElse(Long.MAX_VALUE),
                id -> broker(id)
                        .map(leader ->
                                minimumIsrs.of(partition.id().topic(), leader).forReplicas(settled))
                        .orElse(1),
                partition.logEnds());
        return new Election(
                assignment.replicas(), partition::phaseOf, logFacts, impairments(partition), controllerEpoch);
    }

    public ReplicaImpairments impairments(ControlledPartition partition) {
        var impairments = new ReplicaImpairments(partition.reportedImpairments(), Map.of());
        for (ImpairedBroker report : impairedBrokers) {
            if (isCurrent(report) && hasNoUsefulPeer(partition, report)) {
                impairments = impairments.with(report);
            }
        }
        return impairments;
    }

    /** Whether the broker says that it is slow or cut off, from whichever others. */
    public boolean isImpaired(int broker) {
        return impairedBrokers.stream().anyMatch(report -> report.id() == broker && isCurrent(report));
    }

    /** Notes the number of a live broker's report of impaired replicas. False if it has sent a higher one in its epoch. */
    public boolean noteReport(int broker, long brokerEpoch, long number) {
        owner.checkOwner();
        var report = new ReportNumber(brokerEpoch, number);
        ReportNumber latest = latestReports.getOrDefault(broker, report);
        if (latest.brokerEpoch() == report.brokerEpoch() && latest.number() > number) {
            return false;
        }
        latestReports.put(broker, report);
        return true;
    }

    public void noteImpairedBrokers(List<ImpairedBroker> reports) {
        owner.checkOwner();
        impairedBrokers = reports;
    }

    private boolean isCurrent(ImpairedBroker report) {
        return broker(report.id())
                .filter(live -> live.epoch() == report.epoch())
                .isPresent();
    }

    // A broker that still reaches one complete replica of the partition is no more at fault than those that it does
    // not.
    private boolean hasNoUsefulPeer(ControlledPartition partition, ImpairedBroker report) {
        if (!partition.replicas().contains(report.id())) {
            return false;
        }
        List<Integer> peers = partition.replicas().stream()
                .filter(peer -> peer != report.id() && partition.phaseOf(peer).isServing())
                .filter(peer -> partition
                        .state()
                        .map(state -> state.eligibility().holders().containsKey(peer))
                        .orElse(true))
                .toList();
        return !peers.isEmpty() && report.peers().containsAll(peers);
    }

    /** A copy, to plan on. */
    public BrokerLoad load() {
        return load.copy();
    }

    public ControlledTopic addTopic(String name, Uuid id) {
        owner.checkOwner();
        var topic = new ControlledTopic(name, id, owner);
        topics.put(name, topic);
        topicsById.put(id, topic);
        namesByCollisionKey.put(TopicNames.collisionKey(name), name);
        return topic;
    }

    public ControlledPartition addPartition(ControlledTopic topic, int index, ReplicaAssignment assignment) {
        owner.checkOwner();
        var partition = new ControlledPartition(
                new TopicPartition(topic.name(), index), topic.id(), assignment, this::firstPhase, owner);
        topic.add(partition);
        partitionCount++;
        load.add(assignment.replicas());
        return partition;
    }

    /** A partition that is not in the cluster, to decide its first state on. */
    public ControlledPartition draftPartition(TopicPartition id, Uuid topicId, ReplicaAssignment assignment) {
        return new ControlledPartition(id, topicId, assignment, this::firstPhase, owner);
    }

    public void reassign(ControlledPartition partition, ReplicaAssignment next) {
        owner.checkOwner();
        load.remove(partition.replicas());
        partition.reassign(next, this::firstPhase);
        load.add(partition.replicas());
    }

    public void remove(ControlledTopic topic) {
        owner.checkOwner();
        topics.remove(topic.name());
        topicsById.remove(topic.id());
        partitionCount -= topic.partitions().size();
        minimumIsrs.forget(ConfigEntity.topic(topic.name()));
        namesByCollisionKey.remove(TopicNames.collisionKey(topic.name()), topic.name());
        topic.partitions().forEach(partition -> load.remove(partition.replicas()));
    }

    /** For a controller that has resigned. */
    public void forgetTopics() {
        List.copyOf(topics.values()).forEach(this::remove);
    }

    private ReplicaPhase firstPhase(int broker) {
        return ReplicaStateMachine.firstPhase(brokers.containsKey(broker), isLeaving(broker));
    }
}
