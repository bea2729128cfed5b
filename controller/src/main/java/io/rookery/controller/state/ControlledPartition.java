package io.rookery.controller.state;

import io.rookery.protocol.TopicPartition;
import io.rookery.protocol.Uuid;
import io.rookery.registry.topics.PartitionState;
import io.rookery.registry.topics.ReplicaAssignment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One partition and its replicas, as state machines. An illegal move throws. */
public final class ControlledPartition {
    private final TopicPartition id;
    private final Uuid topicId;
    private ReplicaAssignment assignment;
    private ReplicaPhase[] replicaPhases;
    private PartitionPhase phase = PartitionPhase.NEW;
    private @Nullable PartitionState state;
    private Map<Integer, LogEnd> logEnds = Map.of();
    private OptionalInt firstEpoch = OptionalInt.empty();
    private Set<Integer> onFullDisks = Set.of();

    ControlledPartition(
            TopicPartition id, Uuid topicId, ReplicaAssignment assignment, IntFunction<ReplicaPhase> firstPhase) {
        this.id = id;
        this.topicId = topicId;
        this.assignment = assignment;
        this.replicaPhases =
                assignment.replicas().stream().map(firstPhase::apply).toArray(ReplicaPhase[]::new);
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
        return phase;
    }

    public boolean isDeleting() {
        return phase == PartitionPhase.DELETING;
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
        return Optional.ofNullable(state);
    }

    /** The leader epoch of the first state: 0 for a new partition, and empty while it may be one whose state is lost. */
    public OptionalInt firstEpoch() {
        return firstEpoch;
    }

    public void startAt(int leaderEpoch) {
        firstEpoch = OptionalInt.of(leaderEpoch);
    }

    public int leader() {
        return state == null ? PartitionState.NO_LEADER : state.leader();
    }

    /** A broker without a replica counts as offline. */
    public ReplicaPhase phaseOf(int broker) {
        int index = replicas().indexOf(broker);
        return index < 0 ? ReplicaPhase.OFFLINE : replicaPhases[index];
    }

    public List<Integer> replicasIn(ReplicaPhase wanted) {
        return replicas().stream().filter(broker -> phaseOf(broker) == wanted).toList();
    }

    public void adopt(PartitionState stored) {
        moveTo(stored.hasLeader() ? PartitionPhase.ONLINE : PartitionPhase.OFFLINE);
        state = stored;
        logEnds = Map.of();
    }

    Map<Integer, LogEnd> logEnds() {
        return logEnds;
    }

    /** It is forgotten with the present state, or when a broker of the partition dies. */
    public void noteLogEnd(int broker, LogEnd end) {
        logEnds = new HashMap<>(logEnds);
        logEnds.put(broker, end);
    }

    /** The replicas whose brokers have reported that their disks are running out of room. */
    public Set<Integer> onFullDisks() {
        return onFullDisks;
    }

    public void noteDisk(int broker, boolean full) {
        if (onFullDisks.contains(broker) != full) {
            onFullDisks = replicas().stream()
                    .filter(replica -> replica == broker ? full : onFullDisks.contains(replica))
                    .collect(Collectors.toUnmodifiableSet());
        }
    }

    void reassign(ReplicaAssignment next, IntFunction<ReplicaPhase> firstPhase) {
        replicaPhases = next.replicas().stream()
                .map(broker -> replicas().contains(broker) ? phaseOf(broker) : firstPhase.apply(broker))
                .toArray(ReplicaPhase[]::new);
        assignment = next;
    }

    public void beginDeletion() {
        moveTo(PartitionPhase.DELETING);
        replicas().stream()
                .distinct()
                .forEach(broker -> moveReplica(
                        broker, phaseOf(broker).isRunning() ? ReplicaPhase.DELETING : ReplicaPhase.DELETION_DEFERRED));
    }

    public void brokerStarted(int broker) {
        if (!isDeleting()) {
            moveReplica(broker, phase == PartitionPhase.NEW ? ReplicaPhase.NEW : ReplicaPhase.RETURNING);
        } else if (phaseOf(broker) == ReplicaPhase.DELETION_DEFERRED) {
            moveReplica(broker, ReplicaPhase.DELETING);
        }
    }

    public void brokerDied(int broker) {
        noteDisk(broker, false);
        logEnds = Map.of();
        if (phaseOf(broker).isRunning()) {
            moveReplica(broker, ReplicaPhase.OFFLINE);
        } else if (phaseOf(broker) == ReplicaPhase.DELETING) {
            moveReplica(broker, ReplicaPhase.DELETION_DEFERRED);
        }
    }

    public void moveReplica(int broker, ReplicaPhase next) {
        if (!phaseOf(broker).canMoveTo(next)) {
            throw new IllegalStateException(
                    "Replica %d of %s cannot go from %s to %s".formatted(broker, id, phaseOf(broker), next));
        }
        replicaPhases[replicas().indexOf(broker)] = next;
    }

    private void moveTo(PartitionPhase next) {
        if (!phase.canMoveTo(next)) {
            throw new IllegalStateException("Partition %s cannot go from %s to %s".formatted(id, phase, next));
        }
        phase = next;
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
