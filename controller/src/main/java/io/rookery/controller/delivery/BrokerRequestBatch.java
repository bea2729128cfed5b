package io.rookery.controller.delivery;

import io.rookery.controller.state.ControlledPartition;
import io.rookery.controller.state.ReplicaPhase;
import io.rookery.runtime.ThreadOwner;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the brokers must hear of one event. It notes partitions, not states, so only the final state is sent. */
public final class BrokerRequestBatch {
    private final Set<ControlledPartition> metadata = new LinkedHashSet<>();
    private final Map<Integer, Map<ControlledPartition, Boolean>> roles = new HashMap<>();
    private final Map<Integer, Set<ControlledPartition>> stops = new HashMap<>();
    private final Set<Integer> newcomers = new HashSet<>();
    private final ThreadOwner owner;
    private boolean brokersChanged;
    private boolean topicVanished;

    public BrokerRequestBatch(ThreadOwner owner) {
        this.owner = owner;
    }

    public void brokerJoined(int broker) {
        owner.checkOwner();
        newcomers.add(broker);
        brokersChanged = true;
    }

    public void brokerLeft() {
        owner.checkOwner();
        brokersChanged = true;
    }

    public void endpointsChanged() {
        owner.checkOwner();
        brokersChanged = true;
    }

    /** Only a list of everything can take a topic out of the metadata without saying that it was deleted. */
    public void topicVanished() {
        owner.checkOwner();
        topicVanished = true;
    }

    /** Clients should see the partition's present state. */
    public void describe(ControlledPartition partition) {
        owner.checkOwner();
        metadata.add(partition);
    }

    /** The partition has a new leader epoch. */
    public void leadershipChanged(ControlledPartition partition, int formerLeader) {
        describe(partition);
        for (int broker : partition.replicas()) {
            ReplicaPhase phase = partition.phaseOf(broker);
            boolean isOrWasLeader = broker == partition.leader() || broker == formerLeader;
            if (phase.isRunning() && (phase != ReplicaPhase.LEAVING || isOrWasLeader)) {
                assignRole(broker, partition);
            }
        }
    }

    /** The broker should lead or follow as the partition's state says. */
    public void assignRole(int broker, ControlledPartition partition) {
        owner.checkOwner();
        if (partition.state().isPresent()) {
            roles.computeIfAbsent(broker, key -> new LinkedHashMap<>())
                    .merge(partition, partition.phaseOf(broker) == ReplicaPhase.NEW, Boolean::logicalOr);
        }
    }

    /** The broker should stop its replica, and delete it if the partition is being deleted or has been reassigned away from it. */
    public void stop(int broker, ControlledPartition partition) {
        owner.checkOwner();
        stops.computeIfAbsent(broker, key -> new LinkedHashSet<>()).add(partition);
    }

    public void deletionBegan(ControlledPartition partition) {
        describe(partition);
        partition.replicasIn(ReplicaPhase.DELETING).forEach(broker -> stop(broker, partition));
    }

    /** The partition has a new assignment, without these brokers. */
    public void reassigned(ControlledPartition partition, List<Integer> dropped) {
        describe(partition);
        for (int broker : dropped) {
            if (roles.containsKey(broker)) {
                roles.get(broker).remove(partition);
            }
            stop(broker, partition);
        }
    }

    /** The partitions that the event has changed. */
    public Set<ControlledPartition> metadata() {
        return Collections.unmodifiableSet(metadata);
    }

    /** Each with whether the replica is new. */
    Map<ControlledPartition, Boolean> roles(int broker) {
        return roles.getOrDefault(broker, Map.of());
    }

    Set<ControlledPartition> stops(int broker) {
        return stops.getOrDefault(broker, Set.of());
    }

    boolean needsEverything(int broker) {
        return topicVanished || newcomers.contains(broker);
    }

    boolean anyNeedsEverything() {
        return topicVanished || !newcomers.isEmpty();
    }

    boolean hasMetadata() {
        return brokersChanged || !metadata.isEmpty();
    }

    public void clear() {
        owner.checkOwner();
        metadata.clear();
        roles.clear();
        stops.clear();
        newcomers.clear();
        brokersChanged = false;
        topicVanished = false;
    }
}
