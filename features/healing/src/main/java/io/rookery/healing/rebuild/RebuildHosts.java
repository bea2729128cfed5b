package io.rookery.healing.rebuild;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.healing.loop.DiskFacts;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The brokers that can be given rebuilt replicas, with the room and the load that they will have once all reassignments have ended. */
final class RebuildHosts {
    private final ClusterFacts cluster;
    private final Map<Integer, Long> room = new HashMap<>();
    private final Map<Integer, Integer> replicas = new HashMap<>();

    RebuildHosts(ClusterFacts cluster, DiskFacts disks, int minFreePercent) {
        this.cluster = cluster;
        cluster.brokers().keySet().forEach(broker -> room.put(broker, disks.room(broker, minFreePercent)));
        for (PartitionFacts partition : cluster.partitions()) {
            partition.assignment().target().forEach(broker -> replicas.merge(broker, 1, Integer::sum));
            partition
                    .copying()
                    .forEach(broker -> room.merge(
                            broker, -disks.bytesLeft(partition, broker).orElse(0L), Long::sum));
        }
    }

    /** The brokers that could take a replica beside those of the target, if they had room. Drained ones count only if there are no others, not even one that is shutting down. */
    List<Integer> candidates(PartitionFacts partition, List<Integer> target) {
        List<Integer> others = cluster.brokers().keySet().stream()
                .filter(broker ->
                        !target.contains(broker) && !partition.offline().contains(broker))
                .toList();
        boolean onlyDrained = others.stream().allMatch(cluster::isDrained);
        return others.stream()
                .filter(broker -> !cluster.leaving().contains(broker) && (onlyDrained || !cluster.isDrained(broker)))
                .toList();
    }

    /**
     * Those of the candidates that are in the racks with the fewest of the replicas that stay. Want of room is no reason to go to a worse rack: that would last, and a full disk may not.
     */
    List<Integer> inBestRacks(List<Integer> candidates, List<Integer> staying) {
        long fewest = candidates.stream()
                .mapToLong(broker -> rackMates(broker, staying))
                .min()
                .orElse(0);
        return candidates.stream()
                .filter(broker -> rackMates(broker, staying) == fewest)
                .toList();
    }

    /** Takes the room on the candidate that has the partition already, or else on the one with the fewest replicas. */
    Optional<Integer> take(PartitionFacts partition, List<Integer> candidates, long bytes) {
        Optional<Integer> chosen = candidates.stream()
                .filter(broker -> partition.isr().contains(broker) || roomOn(broker) >= bytes)
                .min(Comparator.<Integer, Boolean>comparing(
                                broker -> !partition.isr().contains(broker))
                        .thenComparingInt(broker -> replicas.getOrDefault(broker, 0))
                        .thenComparingLong(broker -> -roomOn(broker)));
        chosen.ifPresent(broker -> {
            room.merge(broker, partition.isr().contains(broker) ? 0 : -bytes, Long::sum);
            replicas.merge(broker, 1, Integer::sum);
        });
        return chosen;
    }

    private long roomOn(int broker) {
        return room.getOrDefault(broker, -1L);
    }

    private long rackMates(int broker, List<Integer> others) {
        Optional<String> rack = cluster.rackOf(broker);
        return rack.isEmpty()
                ? 0
                : others.stream()
                        .filter(other -> cluster.rackOf(other).equals(rack))
                        .count();
    }
}
