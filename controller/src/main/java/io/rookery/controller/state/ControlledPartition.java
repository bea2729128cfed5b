package io.rookery.controller.state;

import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import io.rookery.runtime.ThreadOwner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;

/** One partition as the controller knows it: its assignment, its two state machines, and what its replicas have reported. */
public final class ControlledPartition {
    private final TopicPartition id;
    private final Uuid topicId;
    private final ThreadOwner owner;
    private final PartitionStateMachine partitionStateMachine;
    private final ReplicaStateMachine replicaStateMachine;
    private ReplicaAssignment assignment;
    private Map<Integer, LogEnd> logEnds = Map.of();
    private OptionalInt firstEpoch = OptionalInt.empty();
    private Map<Integer, Set<Impairment>> impairments = Map.of();

    ControlledPartition(
            TopicPartition id,
            Uuid topicId,
            ReplicaAssignment assignment,
            IntFunction<ReplicaPhase> firstPhase,
            ThreadOwner owner) {
        this.id = id;
        this.topicId = topicId;
        this.assignment = assignment;
        this.owner = owner;
        this.partitionStateMachine = new PartitionStateMachine(id, owner);
        this.replicaStateMachine =
                new ReplicaStateMachine(id, partitionStateMachine, assignment.replicas(), firstPhase, owner);
    }

    public TopicPartition id() {
        return id;
    }

    public Uuid topicId() {
        return topicId;
    }

    public ReplicaAssignment assignment() {
        return assignment;
    }

    public List<Integer> replicas() {
        return assignment.replicas();
    }

    public PartitionPhase phase() {
        return partitionStateMachine.phase();
    }

    public ReplicaStateMachine replicaStateMachine() {
        return replicaStateMachine;
    }

    public boolean isDeleting() {
        return phase() == PartitionPhase.DELETING;
    }

    /** A deletion ends a reassignment where it stands. */
    public boolean isReassigning() {
        return assignment.isReassigning() && !isDeleting();
    }

    public boolean isLedByPreferred() {
        return replicas().indexOf(leader()) == 0;
    }

    /** What ZooKeeper holds. */
    public Optional<PartitionState> state() {
        return partitionStateMachine.state();
    }

    /** The leader epoch of the first state: 0 for a new partition, and empty while it may be one whose state is lost. */
    public OptionalInt firstEpoch() {
        return firstEpoch;
    }

    public void startAt(int leaderEpoch) {
        owner.checkOwner();
        firstEpoch = OptionalInt.of(leaderEpoch);
    }

    public int leader() {
        return partitionStateMachine.leader();
    }

    /** A broker without a replica counts as offline. */
    public ReplicaPhase phaseOf(int broker) {
        return replicaStateMachine.phaseOf(broker);
    }

    public List<Integer> replicasIn(ReplicaPhase wanted) {
        return replicaStateMachine.hasAnyIn(wanted)
                ? Brokers.those(replicas(), broker -> phaseOf(broker) == wanted)
                : List.of();
    }

    public void adopt(PartitionState stored) {
        partitionStateMachine.onStateStored(stored);
        logEnds = Map.of();
    }

    Map<Integer, LogEnd> logEnds() {
        return logEnds;
    }

    /** It is forgotten with the present state, or when a broker of the partition dies. */
    public void noteLogEnd(int broker, LogEnd end) {
        owner.checkOwner();
        logEnds = new HashMap<>(logEnds);
        logEnds.put(broker, end);
    }

    /** What the brokers have reported of their replicas, without those that are well. */
    Map<Integer, Set<Impairment>> reportedImpairments() {
        return impairments;
    }

    /** Returns whether they differ from the last that were noted. */
    public boolean noteImpairments(int broker, Set<Impairment> reasons) {
        owner.checkOwner();
        boolean changed = !impairments.getOrDefault(broker, Set.of()).equals(reasons);
        if (changed) {
            Map<Integer, Set<Impairment>> next = new HashMap<>(impairments);
            next.put(broker, Set.copyOf(reasons));
            next.values().removeIf(Set::isEmpty);
            impairments = Map.copyOf(next);
        }
        return changed;
    }

    void reassign(ReplicaAssignment next, IntFunction<ReplicaPhase> firstPhase) {
        replicaStateMachine.onReassigned(next.replicas(), firstPhase);
        assignment = next;
        // A broker's later reports cover only the replicas that it still holds.
        impairments.keySet().stream()
                .filter(broker -> !replicas().contains(broker))
                .toList()
                .forEach(broker -> noteImpairments(broker, Set.of()));
    }

    public void beginDeletion() {
        partitionStateMachine.onDeletionBegun();
        replicaStateMachine.onDeletionBegun();
    }

    public void brokerDied(int broker) {
        noteImpairments(broker, Set.of());
        logEnds = Map.of();
        replicaStateMachine.onBrokerDied(broker);
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
