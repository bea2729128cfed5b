package io.rookery.healing.plan;

import io.rookery.protocol.TopicPartition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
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

    public ClusterLayout with(Function<TopicPartition, Traffic> traffic) {
        return new ClusterLayout(
                brokers,
                placements.stream()
                        .map(old -> new PartitionPlacement(
                                old.partition(), old.replicas(), old.bytes(), traffic.apply(old.partition())))
                        .toList());
    }

    /** The bytes a second that each broker with replicas carries, if the first replicas lead. */
    public Map<Integer, Long> trafficByBroker() {
        Map<Integer, Long> carried = new HashMap<>();
        for (PartitionPlacement placement : placements) {
            List<Integer> replicas = placement.replicas();
            replicas.forEach(broker -> carried.merge(broker, placement.traffic().bytesIn(), Long::sum));
            carried.merge(replicas.get(0), placement.traffic().ofLeading(replicas.size()), Long::sum);
        }
        return carried;
    }

    /** Once the reassignments have ended, and the old replicas are deleted. */
    public ClusterLayout after(List<PlannedReassignment> reassignments) {
        Map<TopicPartition, List<Integer>> targets = reassignments.stream()
                .collect(Collectors.toMap(PlannedReassignment::partition, PlannedReassignment::to));
        Map<Integer, Long> gained = new HashMap<>();
        for (PartitionPlacement old : placements) {
            List<Integer> target = targets.get(old.partition());
            if (target != null) {
                old.replicas().forEach(broker -> gained.merge(broker, -old.bytes(), Long::sum));
                target.forEach(broker -> gained.merge(broker, old.bytes(), Long::sum));
            }
        }
        return new ClusterLayout(
                brokers.stream()
                        .map(broker -> broker.disk()
                                .map(disk -> broker.with(disk.afterGaining(gained.getOrDefault(broker.id(), 0L))))
                                .orElse(broker))
                        .toList(),
                placements.stream()
                        .map(old -> old.on(targets.getOrDefault(old.partition(), old.replicas())))
                        .toList());
    }
}
