package io.rookery.controller.state;

import static io.rookery.registry.topics.PartitionState.NO_LEADER;

import io.rookery.registry.topics.PartitionState;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * Decides a partition's leader and ISR from the phases of its replicas. One rule serves every cause: a broker's death,
 * return or shutdown, a failed disk, a new controller.
 */
public record Election(List<Integer> replicas, IntFunction<ReplicaPhase> phases, int controllerEpoch) {
    public static Election of(Partition partition, int controllerEpoch) {
        return new Election(partition.replicas(), partition::phaseOf, controllerEpoch);
    }

    /** The state of a new partition; empty while none of its brokers can serve. */
    public Optional<PartitionState> first() {
        List<Integer> serving = those(replicas, ReplicaPhase::isServing);
        return serving.stream()
                .findFirst()
                .map(leader -> new PartitionState(leader, 0, serving, false, controllerEpoch, 0));
    }

    /** The state that must replace the current one; empty if that is still right. */
    public Optional<PartitionState> next(PartitionState current, boolean allowUnclean) {
        List<Integer> inSync = those(current.isr(), ReplicaPhase::isServing);
        if (!inSync.isEmpty()) {
            return change(current, leaderAmong(inSync, current), inSync);
        }
        if (isLeaderLeaving(current)) {
            return change(current, current.leader(), List.of(current.leader()));
        }
        List<Integer> returning = those(current.isr(), phase -> phase == ReplicaPhase.RETURNING);
        if (!returning.isEmpty()) {
            // Even under the same leader the epoch must rise: its log may be shorter than what it served before.
            return Optional.of(successor(current, leaderAmong(returning, current), returning, current.recovering()));
        }
        if (allowUnclean && needsUnclean(current)) {
            // Committed records may be lost. The survivor's log is now the truth, so it alone is in sync.
            int survivor = those(replicas, Election::isElectable).get(0);
            return Optional.of(successor(current, survivor, List.of(survivor), true));
        }
        // Nothing is committed without a leader, so whichever member returns first may lead.
        return change(current, NO_LEADER, current.isr());
    }

    /** Hands over to the first replica; empty if that leads already, or is not in sync. */
    public Optional<PartitionState> preferred(PartitionState current) {
        return replicas.stream()
                .findFirst()
                .filter(first ->
                        current.isr().contains(first) && phases.apply(first).isServing())
                .flatMap(first -> change(current, first, current.isr()));
    }

    /**
     * The state for a partition that is to have just these replicas, of which one must be in its ISR. The epoch always
     * rises, as a leader takes on other followers only with a new one.
     */
    public PartitionState confine(PartitionState current) {
        List<Integer> isr = current.isr().stream().filter(replicas::contains).toList();
        return successor(
                current, current.hasLeader() ? leaderAmong(isr, current) : NO_LEADER, isr, current.recovering());
    }

    /** Whether the partition can have a leader only from outside its ISR. */
    public boolean needsUnclean(PartitionState current) {
        return those(current.isr(), Election::isElectable).isEmpty()
                && !isLeaderLeaving(current)
                && !those(replicas, Election::isElectable).isEmpty();
    }

    private boolean isLeaderLeaving(PartitionState current) {
        return phases.apply(current.leader()) == ReplicaPhase.LEAVING;
    }

    private int leaderAmong(List<Integer> candidates, PartitionState current) {
        return candidates.contains(current.leader())
                ? current.leader()
                : replicas.stream().filter(candidates::contains).findFirst().orElseThrow();
    }

    private Optional<PartitionState> change(PartitionState current, int leader, List<Integer> isr) {
        return leader == current.leader() && isr.equals(current.isr())
                ? Optional.empty()
                : Optional.of(successor(current, leader, isr, current.recovering()));
    }

    // The leader epoch rises even if only the ISR shrinks: Kafka's brokers ignore a state that does not raise it.
    private PartitionState successor(PartitionState current, int leader, List<Integer> isr, boolean recovering) {
        return new PartitionState(
                leader, current.leaderEpoch() + 1, isr, recovering, controllerEpoch, current.partitionEpoch() + 1);
    }

    private List<Integer> those(List<Integer> brokers, Predicate<ReplicaPhase> wanted) {
        return brokers.stream()
                .filter(broker -> wanted.test(phases.apply(broker)))
                .toList();
    }

    private static boolean isElectable(ReplicaPhase phase) {
        return phase.isServing() || phase == ReplicaPhase.RETURNING;
    }
}
