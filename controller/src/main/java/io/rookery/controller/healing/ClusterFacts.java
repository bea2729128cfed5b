package io.rookery.controller.healing;

import io.rookery.controller.state.ClusterState;
import io.rookery.registry.cluster.HealingState;
import io.rookery.registry.cluster.LiveBroker;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The cluster as the active controller knew it between two events. Nothing in it changes.
 *
 * @param brokers those that are registered, by id
 * @param leaving those of them that are shutting down
 * @param partitions all but those that are being deleted
 */
public record ClusterFacts(
        int controllerEpoch,
        Map<Integer, LiveBroker> brokers,
        Set<Integer> leaving,
        HealingState state,
        List<PartitionFacts> partitions) {
    static ClusterFacts of(ClusterState cluster, int controllerEpoch) {
        Map<Integer, LiveBroker> brokers = new TreeMap<>();
        cluster.brokers().forEach(broker -> brokers.put(broker.id(), broker));
        return new ClusterFacts(
                controllerEpoch,
                Collections.unmodifiableMap(brokers),
                brokers.keySet().stream().filter(cluster::isLeaving).collect(Collectors.toUnmodifiableSet()),
                cluster.healingState(),
                cluster.partitions().stream()
                        .filter(partition -> !partition.isDeleting())
                        .map(PartitionFacts::of)
                        .toList());
    }

    public boolean isDrained(int broker) {
        return state.drained().contains(broker);
    }

    /** The brokers that have replicas and are not registered, with the number of their replicas. */
    public SortedMap<Integer, Integer> goneBrokers() {
        SortedMap<Integer, Integer> gone = new TreeMap<>();
        partitions.forEach(partition -> partition.offline().stream()
                .filter(broker -> !brokers.containsKey(broker))
                .forEach(broker -> gone.merge(broker, 1, Integer::sum)));
        return gone;
    }

    /** For a broker that is gone, the rack that it was last seen in. */
    public Optional<String> rackOf(int broker) {
        LiveBroker live = brokers.get(broker);
        return live != null
                ? live.info().rack()
                : Optional.ofNullable(state.racks().get(broker));
    }
}
