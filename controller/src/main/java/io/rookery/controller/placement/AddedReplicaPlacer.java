package io.rookery.controller.placement;

import io.rookery.registry.cluster.BrokerInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Places more replicas of a partition that exists: on other racks if it can, and then on the brokers with the least load. */
public final class AddedReplicaPlacer {
    private AddedReplicaPlacer() {}

    /**
     * The partition's replicas with as many of the hosts as the factor has room for. The one that leads least comes
     * first, or the first broker of a cluster would stay the preferred leader of everything.
     *
     * @param load without this partition
     */
    public static List<Integer> place(List<Integer> replicas, int factor, List<BrokerInfo> hosts, BrokerLoad load) {
        List<Integer> target = new ArrayList<>(replicas);
        while (target.size() < factor) {
            Optional<BrokerInfo> next = hosts.stream()
                    .filter(host -> !target.contains(host.id()))
                    .min(Comparator.<BrokerInfo>comparingLong(host -> rackMates(host, target, hosts))
                            .thenComparingInt(host -> load.replicas(host.id())));
            if (next.isEmpty()) {
                break;
            }
            target.add(next.get().id());
        }
        Integer preferred = Collections.min(target, Comparator.comparingInt(load::leaders));
        target.remove(preferred);
        target.add(0, preferred);
        return List.copyOf(target);
    }

    private static long rackMates(BrokerInfo host, List<Integer> replicas, List<BrokerInfo> hosts) {
        return hosts.stream()
                .filter(other -> replicas.contains(other.id()))
                .filter(other -> other.rack().isPresent() && other.rack().equals(host.rack()))
                .count();
    }
}
