package io.rookery.healing.rebuild;

import io.rookery.controller.healing.ClusterFacts;
import io.rookery.controller.healing.PartitionFacts;
import io.rookery.protocol.Uuid;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Since when replicas have been offline, on the monotonic clock. Every broker notes the brokers that leave the metadata, so a new controller goes on with the wait of the old one. What it has not seen happen counts from when it first finds it. Any thread may use it.
 */
public final class LossTimes {
    private record ReplicaId(Uuid topicId, int partition, int broker, long brokerEpoch) {}

    private final Map<Integer, Long> goneSince = new HashMap<>();
    private Map<ReplicaId, Long> failedSince = Map.of();
    private int controllerEpoch = -1;

    synchronized void onBrokers(Set<Integer> before, Set<Integer> after, long nowMillis) {
        goneSince.keySet().removeAll(after);
        before.stream().filter(broker -> !after.contains(broker)).forEach(broker -> goneSince.put(broker, nowMillis));
    }

    /** Call it with the facts of each round, before {@link #since}. */
    synchronized void follow(ClusterFacts cluster, long nowMillis) {
        Map<ReplicaId, Long> known = cluster.controllerEpoch() == controllerEpoch ? failedSince : Map.of();
        Map<ReplicaId, Long> failed = new HashMap<>();
        for (PartitionFacts partition : cluster.partitions()) {
            for (int broker : partition.offline()) {
                replicaId(cluster, partition, broker)
                        .ifPresentOrElse(
                                id -> failed.put(id, known.getOrDefault(id, nowMillis)),
                                () -> goneSince.putIfAbsent(broker, nowMillis));
            }
        }
        failedSince = failed;
        controllerEpoch = cluster.controllerEpoch();
    }

    /** For an offline replica. */
    public synchronized long since(ClusterFacts cluster, PartitionFacts partition, int broker, long nowMillis) {
        return replicaId(cluster, partition, broker)
                .map(id -> failedSince.getOrDefault(id, nowMillis))
                .orElseGet(() -> goneSince.getOrDefault(broker, nowMillis));
    }

    private static Optional<ReplicaId> replicaId(ClusterFacts cluster, PartitionFacts partition, int broker) {
        return Optional.ofNullable(cluster.brokers().get(broker))
                .map(live -> new ReplicaId(partition.topicId(), partition.id().partition(), broker, live.epoch()));
    }
}
