package io.rookery.healing.plan;

import io.rookery.protocol.TopicPartition;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The running brokers and every partition. A replica may be on a broker that is down. */
public record ClusterLayout(List<RunningBroker> brokers, List<PartitionPlacement> placements) {
    public SortedSet<Integer> running() {
        return brokers.stream().map(RunningBroker::id).collect(Collectors.toCollection(TreeSet::new));
    }

    /** The brokers that hold replicas and do not run. */
    public SortedSet<Integer> down() {
        SortedSet<Integer> down = new TreeSet<>();
        placements.forEach(placement -> down.addAll(placement.replicas()));
        down.removeAll(running());
        return down;
    }

    public ClusterLayout after(List<PlannedReassignment> reassignments) {
        Map<TopicPartition, List<Integer>> targets = reassignments.stream()
                .collect(Collectors.toMap(PlannedReassignment::partition, PlannedReassignment::to));
        return new ClusterLayout(
                brokers,
                placements.stream()
                        .map(old -> new PartitionPlacement(
                                old.partition(), targets.getOrDefault(old.partition(), old.replicas()), old.bytes()))
                        .toList());
    }
}
